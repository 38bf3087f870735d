! A covariance matrix, with allocatable module variables.
module statistics
  integer :: nobs, nvar
  real(8), allocatable :: x(:, :), mean(:), cov(:, :)
contains
  subroutine covariance()
    integer :: i, j, k
    real(8) :: s
    do i = 1, nvar
      mean(i) = sum(x(i, :)) / nobs
    end do
    do i = 1, nvar
      do j = 1, i
        s = 0
        do k = 1, nobs
          s = s + (x(i, k) - mean(i)) * (x(j, k) - mean(j))
        end do
        cov(i, j) = s / (nobs - 1)
        cov(j, i) = cov(i, j)
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use statistics
#include "driver.inc"
  nobs = scaled(900)
  nvar = scaled(400)
  allocate(x(nvar, nobs), mean(nvar), cov(nvar, nvar))
  call use_as_input(F64, x, sizeof(x))
  call use_as_output(F64, cov, sizeof(cov))
  do while (next_run())
    call covariance()
  end do
end subroutine
