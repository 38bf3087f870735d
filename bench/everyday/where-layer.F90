! A dense layer in a derived type, built from column updates with bias and ReLU.
module layer_module
  implicit none
  type layer
    real, allocatable :: w(:,:), b(:)
  contains
    procedure :: forward
  end type
contains
  subroutine forward(self, x, y)
    class(layer), intent(in) :: self
    real, intent(in) :: x(:,:)
    real, intent(out) :: y(:,:)
    integer :: s, k
    do s = 1, size(x, 2)
      y(:,s) = self%b
      do k = 1, size(x, 1)
        y(:,s) = y(:,s) + self%w(:,k) * x(k,s)
      end do
      where (y(:,s) < 0.0) y(:,s) = 0.0
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use layer_module
#include "driver.inc"
  type(layer), save :: net
  real, allocatable, save :: x(:,:), y(:,:)
  integer :: n, m
  n = scaled(900)
  m = scaled(500)
  allocate(net%w(n,n), net%b(n), x(n,m), y(n,m))
  call use_as_input(F32, net%w, 4 * size(net%w, kind=c_size_t))
  call use_as_input(F32, net%b, 4 * size(net%b, kind=c_size_t))
  call use_as_input(F32, x, 4 * size(x, kind=c_size_t))
  call use_as_output(F32, y, 4 * size(y, kind=c_size_t))
  do while (next_run())
    call net%forward(x, y)
  end do
end subroutine
