! HLLC fluxes of the Euler equations through the x faces of a grid, and the fastest wave speed.
module euler
  implicit none
  real(8), parameter :: gam = 1.4d0
contains
  subroutine x_fluxes(nx, ny, nz, u, flux, fastest)
    integer, intent(in) :: nx, ny, nz
    real(8), intent(in) :: u(5, 0:nx, ny, nz)
    real(8), intent(out) :: flux(5, nx, ny, nz), fastest
    real(8) :: ul(5), ur(5), vl, vr, pl, pr, cl, cr, sl, sr, contact
    integer :: i, j, k
    fastest = 0
    do k = 1, nz
      do j = 1, ny
        do i = 1, nx
          ul = u(:, i - 1, j, k)
          ur = u(:, i, j, k)
          call primitives(ul, vl, pl, cl)
          call primitives(ur, vr, pr, cr)
          sl = min(vl - cl, vr - cr)
          sr = max(vl + cl, vr + cr)
          contact = (pr - pl + ul(2) * (sl - vl) - ur(2) * (sr - vr)) &
                    / (ul(1) * (sl - vl) - ur(1) * (sr - vr))
          if (sl >= 0) then
            flux(:, i, j, k) = exact_flux(ul, vl, pl)
          else if (sr <= 0) then
            flux(:, i, j, k) = exact_flux(ur, vr, pr)
          else if (contact >= 0) then
            flux(:, i, j, k) = exact_flux(ul, vl, pl) + sl * (star_state(ul, vl, pl, sl) - ul)
          else
            flux(:, i, j, k) = exact_flux(ur, vr, pr) + sr * (star_state(ur, vr, pr, sr) - ur)
          end if
          fastest = max(fastest, abs(sl), abs(sr))
        end do
      end do
    end do
  contains
    function star_state(q, v, p, s) result(star)
      real(8), intent(in) :: q(5), v, p, s
      real(8) :: star(5), compression
      compression = (s - v) / (s - contact)
      star(1) = compression * q(1)
      star(2) = star(1) * contact
      star(3:4) = compression * q(3:4)
      star(5) = compression * (q(5) + (contact - v) * (q(1) * contact + p / (s - v)))
    end function
  end subroutine

  pure subroutine primitives(q, v, p, c)
    real(8), intent(in) :: q(5)
    real(8), intent(out) :: v, p, c
    v = q(2) / q(1)
    p = (gam - 1) * (q(5) - 0.5d0 * sum(q(2:4)**2) / q(1))
    c = sqrt(gam * p / q(1))
  end subroutine

  pure function exact_flux(q, v, p) result(f)
    real(8), intent(in) :: q(5), v, p
    real(8) :: f(5)
    f = v * q
    f(2) = f(2) + p
    f(5) = f(5) + p * v
  end function
end module

subroutine benchmark() bind(c)
  use euler
#include "driver.inc"
  real(8), allocatable, save :: u(:, :, :, :), flux(:, :, :, :)
  real(8), save :: fastest(1)
  real(8) :: x, y, z, rho, v(3)
  integer :: nx, ny, nz, i, j, k
  nx = scaled(128)
  ny = scaled(80)
  nz = scaled(64)
  allocate(u(5, 0:nx, ny, nz), flux(5, nx, ny, nz))
  ! Vortices that are supersonic in places.
  do k = 1, nz
    do j = 1, ny
      do i = 0, nx
        x = 6.28d0 * i / nx
        y = 6.28d0 * j / ny
        z = 6.28d0 * k / nz
        rho = 1 + 0.2d0 * cos(2 * x + y) * cos(z)
        v = [1.6d0 * sin(x) * cos(y) * cos(z), -1.6d0 * cos(x) * sin(y) * cos(z), 0.1d0 * sin(x)]
        u(:, i, j, k) = [rho, rho * v, rho**gam / (gam * (gam - 1)) + 0.5d0 * rho * sum(v**2)]
      end do
    end do
  end do
  call use_as_output(F64, flux, sizeof(flux))
  call use_as_output(F64, fastest, sizeof(fastest))
  do while (next_run())
    call x_fluxes(nx, ny, nz, u, flux, fastest(1))
  end do
end subroutine
