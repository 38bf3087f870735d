! Distances between the rows of two tables, in array syntax.
module clustering
contains
  subroutine distances(x, centres, d)
    real, intent(in) :: x(:, :), centres(:, :)
    real, intent(out) :: d(:, :)
    integer :: i, j
    do i = 1, size(x, 1)
      do j = 1, size(centres, 1)
        d(i, j) = sqrt(sum((x(i, :) - centres(j, :))**2))
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use clustering
#include "driver.inc"
  real, allocatable, save :: x(:, :), centres(:, :), d(:, :)
  integer :: n, m, p
  n = scaled(1100)
  m = scaled(400)
  p = scaled(130)
  allocate(x(n, p), centres(m, p), d(n, m))
  call use_as_input(F32, x, sizeof(x))
  call use_as_input(F32, centres, sizeof(centres))
  call use_as_output(F32, d, sizeof(d))
  do while (next_run())
    call distances(x, centres, d)
  end do
end subroutine
