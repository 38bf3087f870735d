! A Laplacian of a field in a derived type, with its loops in C's order.
module fields
  type field
    integer :: nx, ny, nz
    real(8) :: h
    real(8), allocatable :: u(:, :, :), lap(:, :, :)
  end type
contains
  subroutine laplacian(f)
    type(field), intent(inout) :: f
    integer :: i, j, k
    do i = 2, f%nx - 1
      do j = 2, f%ny - 1
        do k = 2, f%nz - 1
          f%lap(i, j, k) = (f%u(i - 1, j, k) + f%u(i + 1, j, k) + f%u(i, j - 1, k) + f%u(i, j + 1, k) &
                            + f%u(i, j, k - 1) + f%u(i, j, k + 1) - 6 * f%u(i, j, k)) * f%h
        end do
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use fields
#include "driver.inc"
  type(field), save :: f
  f%nx = scaled(150)
  f%ny = f%nx
  f%nz = f%nx
  f%h = 0.01d0
  allocate(f%u(f%nx, f%ny, f%nz), f%lap(f%nx, f%ny, f%nz))
  call use_as_input(F64, f%u, sizeof(f%u))
  call use_as_output(F64, f%lap, sizeof(f%lap))
  do while (next_run())
    call laplacian(f)
  end do
end subroutine
