! Stone's strongly implicit procedure: an incomplete LU factorization, then two wavefronts a sweep.
module sip_module
  implicit none
contains
  subroutine sip(ni, nj, sweeps, aw, ae, as, an, ap, q, t)
    integer, intent(in) :: ni, nj, sweeps
    real(8), intent(in), dimension(ni,nj) :: aw, ae, as, an, ap, q
    real(8), intent(inout) :: t(ni,nj)
    real(8), allocatable, dimension(:,:) :: lw, ls, lp, un, ue, res
    real(8), parameter :: alpha = 0.9d0
    real(8) :: p1, p2
    integer :: i, j, n
    allocate(lw(ni,nj), ls(ni,nj), lp(ni,nj), un(ni,nj), ue(ni,nj), res(ni,nj))
    un = 0; ue = 0; res = 0
    do j = 2, nj - 1
      do i = 2, ni - 1
        lw(i,j) = aw(i,j) / (1 + alpha * un(i-1,j))
        ls(i,j) = as(i,j) / (1 + alpha * ue(i,j-1))
        p1 = alpha * lw(i,j) * un(i-1,j)
        p2 = alpha * ls(i,j) * ue(i,j-1)
        lp(i,j) = 1 / (ap(i,j) + p1 + p2 - lw(i,j) * ue(i-1,j) - ls(i,j) * un(i,j-1))
        un(i,j) = (an(i,j) - p1) * lp(i,j)
        ue(i,j) = (ae(i,j) - p2) * lp(i,j)
      end do
    end do
    do n = 1, sweeps
      do j = 2, nj - 1
        do i = 2, ni - 1
          res(i,j) = q(i,j) - ap(i,j) * t(i,j) - an(i,j) * t(i,j+1) - as(i,j) * t(i,j-1) &
                     - ae(i,j) * t(i+1,j) - aw(i,j) * t(i-1,j)
          res(i,j) = (res(i,j) - ls(i,j) * res(i,j-1) - lw(i,j) * res(i-1,j)) * lp(i,j)
        end do
      end do
      do j = nj - 1, 2, -1
        do i = ni - 1, 2, -1
          res(i,j) = res(i,j) - un(i,j) * res(i,j+1) - ue(i,j) * res(i+1,j)
          t(i,j) = t(i,j) + res(i,j)
        end do
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use sip_module
#include "driver.inc"
  real(8), allocatable, save :: a(:,:,:), t(:,:)
  integer :: ni, nj
  ni = scaled(340)
  nj = scaled(300)
  allocate(a(ni,nj,6), t(ni,nj))
  call use_as_input(F64, a, 8 * size(a, kind=c_size_t))
  call use_as_output(F64, t, 8 * size(t, kind=c_size_t))
  a(:,:,1:4) = -1 + 0.2d0 * a(:,:,1:4)
  a(:,:,5) = 0.1d0 - sum(a(:,:,1:4), dim=3)
  do while (next_run())
    call sip(ni, nj, 8, a(:,:,1), a(:,:,2), a(:,:,3), a(:,:,4), a(:,:,5), a(:,:,6), t)
  end do
end subroutine
