! Three-dimensional diffusion in array syntax on a derived type.
module diffuse3d_module
  implicit none
  type field
    integer :: n
    real(8) :: nu
    real(8), allocatable :: u(:,:,:), lap(:,:,:)
  end type
contains
  subroutine advance(f, nsteps)
    type(field), intent(inout) :: f
    integer, intent(in) :: nsteps
    integer :: it, n
    n = f%n
    do it = 1, nsteps
      f%lap = f%u(0:n-1,1:n,1:n) + f%u(2:n+1,1:n,1:n) + f%u(1:n,0:n-1,1:n) + f%u(1:n,2:n+1,1:n) &
            + f%u(1:n,1:n,0:n-1) + f%u(1:n,1:n,2:n+1) - 6d0 * f%u(1:n,1:n,1:n)
      f%u(1:n,1:n,1:n) = f%u(1:n,1:n,1:n) + f%nu * f%lap
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use diffuse3d_module
#include "driver.inc"
  type(field), save :: s
  s%n = scaled(84)
  s%nu = 0.1d0
  allocate(s%u(0:s%n+1,0:s%n+1,0:s%n+1), s%lap(s%n,s%n,s%n))
  call use_as_output(F64, s%u, 8 * size(s%u, kind=c_size_t))
  do while (next_run())
    call advance(s, 30)
  end do
end subroutine
