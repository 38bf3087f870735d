! A product of assumed-shape arrays.
module linalg
contains
  subroutine multiply(a, b, c)
    real(8), intent(in) :: a(:, :), b(:, :)
    real(8), intent(out) :: c(:, :)
    integer :: i, j, k
    do i = 1, size(a, 1)
      do j = 1, size(b, 2)
        c(i, j) = 0
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use linalg
#include "driver.inc"
  real(8), allocatable, save :: a(:, :), b(:, :), c(:, :)
  integer :: n
  n = scaled(450)
  allocate(a(n, n), b(n, n), c(n, n))
  call use_as_input(F64, a, sizeof(a))
  call use_as_input(F64, b, sizeof(b))
  call use_as_output(F64, c, sizeof(c))
  do while (next_run())
    call multiply(a, b, c)
  end do
end subroutine
