! Implicit vertical mixing of heat in each column, with a diffusivity that depends on stability.
module boundary_layer
  implicit none
  real(8), parameter :: g = 9.81d0, karman = 0.4d0
contains
  ! Overwrites the diagonal and the right-hand side.
  subroutine solve_tridiagonal(n, lower, diagonal, upper, rhs, x)
    integer, intent(in) :: n
    real(8), intent(in) :: lower(n), upper(n)
    real(8), intent(inout) :: diagonal(n), rhs(n)
    real(8), intent(out) :: x(n)
    real(8) :: factor
    integer :: k
    do k = 2, n
      factor = lower(k) / diagonal(k - 1)
      diagonal(k) = diagonal(k) - factor * upper(k - 1)
      rhs(k) = rhs(k) - factor * rhs(k - 1)
    end do
    x(n) = rhs(n) / diagonal(n)
    do k = n - 1, 1, -1
      x(k) = (rhs(k) - upper(k) * x(k + 1)) / diagonal(k)
    end do
  end subroutine

  subroutine mix(nlev, ncol, dt, z, thickness, u, v, theta, surface_flux, mixed)
    integer, intent(in) :: nlev, ncol
    real(8), intent(in) :: dt, z(nlev), thickness(nlev), surface_flux(ncol)
    real(8), intent(in), dimension(nlev, ncol) :: u, v, theta
    real(8), intent(out) :: mixed(nlev, ncol)
    real(8), allocatable :: lower(:), diagonal(:), upper(:), rhs(:)
    real(8) :: dz, shear2, richardson, length, stability, exchange
    integer :: i, k
    allocate(lower(nlev), diagonal(nlev), upper(nlev), rhs(nlev))
    do i = 1, ncol
      lower(1) = 0
      upper(nlev) = 0
      do k = 1, nlev - 1
        dz = z(k + 1) - z(k)
        shear2 = max(((u(k + 1, i) - u(k, i))**2 + (v(k + 1, i) - v(k, i))**2) / dz**2, 1d-8)
        richardson = g * (theta(k + 1, i) - theta(k, i)) / (theta(k, i) * dz * shear2)
        if (richardson < 0) then
          stability = sqrt(1 - 16 * richardson)
        else
          stability = 1 / (1 + 15 * richardson * sqrt(1 + 5 * richardson))
        end if
        length = 1 / (2 / (karman * (z(k) + z(k + 1))) + 1 / 100d0)
        exchange = dt * max(length**2 * sqrt(shear2) * stability, 0.01d0) / dz
        upper(k) = -exchange / thickness(k)
        lower(k + 1) = -exchange / thickness(k + 1)
      end do
      diagonal = 1 - lower - upper
      rhs = theta(:, i)
      rhs(1) = rhs(1) + dt * surface_flux(i) / thickness(1)
      call solve_tridiagonal(nlev, lower, diagonal, upper, rhs, mixed(:, i))
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use boundary_layer
#include "driver.inc"
  real(8), allocatable, save :: z(:), thickness(:), surface_flux(:)
  real(8), allocatable, save :: u(:, :), v(:, :), theta(:, :), mixed(:, :)
  real(8) :: sun
  integer :: nlev, ncol, i, k
  nlev = 40 + scaled(20)
  ncol = scaled(20000)
  allocate(u(nlev, ncol), v(nlev, ncol), theta(nlev, ncol), mixed(nlev, ncol), surface_flux(ncol))
  thickness = [(20d0 + 4 * k, k = 1, nlev)]
  z = [(sum(thickness(:k)) - thickness(k) / 2, k = 1, nlev)]
  ! An Ekman spiral, over ground that is warm by day and cold by night.
  do i = 1, ncol
    sun = sin(0.0175d0 * i)
    surface_flux(i) = 0.05d0 + 0.1d0 * sun
    u(:, i) = (10 + 3 * cos(0.04d0 * i)) * (1 - exp(-z / 400) * cos(z / 400)) + 0.002d0 * z
    v(:, i) = 10 * exp(-z / 400) * sin(z / 400)
    theta(:, i) = 290 + 0.004d0 * z + 4 * sun * exp(-z / 350)
  end do
  call use_as_output(F64, mixed, sizeof(mixed))
  do while (next_run())
    call mix(nlev, ncol, 300d0, z, thickness, u, v, theta, surface_flux, mixed)
  end do
end subroutine
