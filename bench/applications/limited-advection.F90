! One step of flux-limited upwind advection of a dye through the layers of a basin with islands.
module transport
  implicit none
  integer :: nx, ny, nz
  real(8) :: dt, dx, dy
  ! The velocities are those at the east and north faces of a cell.
  real(8), allocatable :: u(:, :, :), v(:, :, :), dye(:, :, :), dye_new(:, :, :)
  logical, allocatable :: wet(:, :)
contains
  pure real(8) function face_value(far, upwind, downwind, courant)
    real(8), intent(in) :: far, upwind, downwind, courant
    real(8) :: r, limiter
    face_value = upwind
    if ((upwind - far) * (downwind - upwind) <= 1d-30) return
    r = (upwind - far) / (downwind - upwind)
    limiter = min(2 * r, (2 + r) / 3, 2d0)
    face_value = upwind + 0.5d0 * limiter * (1 - abs(courant)) * (downwind - upwind)
  end function

  subroutine advect()
    real(8), allocatable :: east(:, :), north(:, :)
    real(8) :: c
    integer :: i, j, k, up, s
    allocate(east(0:nx, 0:ny), north(0:nx, 0:ny))
    do k = 1, nz
      do j = 0, ny
        do i = 0, nx
          east(i, j) = 0
          north(i, j) = 0
          if (.not. wet(i, j)) cycle
          if (wet(i + 1, j)) then
            c = u(i, j, k) * dt / dx
            s = merge(1, -1, c >= 0)
            up = i + (1 - s) / 2
            east(i, j) = c * face_value(dye(up - s, j, k), dye(up, j, k), dye(up + s, j, k), c)
          end if
          if (wet(i, j + 1)) then
            c = v(i, j, k) * dt / dy
            s = merge(1, -1, c >= 0)
            up = j + (1 - s) / 2
            north(i, j) = c * face_value(dye(i, up - s, k), dye(i, up, k), dye(i, up + s, k), c)
          end if
        end do
      end do
      do j = 1, ny
        do i = 1, nx
          dye_new(i, j, k) = dye(i, j, k) - (east(i, j) - east(i - 1, j)) &
                             - (north(i, j) - north(i, j - 1))
        end do
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use transport
#include "driver.inc"
  integer :: i, j, k
  nx = scaled(300)
  ny = scaled(200)
  nz = scaled(24)
  dx = 2000
  dy = 2500
  dt = 900
  allocate(u(0:nx, 0:ny, nz), v(0:nx, 0:ny, nz), wet(0:nx + 1, 0:ny + 1))
  allocate(dye(-1:nx + 2, -1:ny + 2, nz), dye_new(nx, ny, nz))
  do concurrent (i = 0:nx + 1, j = 0:ny + 1)
    wet(i, j) = seabed(i, j) < 0
  end do
  do concurrent (i = 0:nx, j = 0:ny, k = 1:nz)
    u(i, j, k) = stream(i, j, k) - stream(i, j - 1, k)
    v(i, j, k) = (stream(i - 1, j, k) - stream(i, j, k)) * dy / dx
  end do
  do concurrent (i = -1:nx + 2, j = -1:ny + 2, k = 1:nz)
    dye(i, j, k) = 1 + tanh(3 * sin(0.13d0 * i + 0.1d0 * k + 2 * sin(0.09d0 * j)))
  end do
  call use_as_output(F64, dye_new, sizeof(dye_new))
  do while (next_run())
    call advect()
  end do
contains
  pure real(8) function seabed(i, j)
    integer, intent(in) :: i, j
    seabed = sin(0.045d0 * i) * sin(0.06d0 * j) - 0.8d0
  end function

  ! Eddies that die out toward the shores.
  pure real(8) function stream(i, j, k)
    integer, intent(in) :: i, j, k
    stream = 4 * sin(0.1d0 * i + 0.05d0 * k) * sin(0.125d0 * j) * exp(-0.03d0 * k) &
             * tanh(2 * max(0d0, -seabed(i, j) - 0.1d0))
  end function
end subroutine
