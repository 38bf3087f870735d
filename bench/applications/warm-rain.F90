! Kessler's warm-rain microphysics in each column: fallout, coalescence and condensation.
module microphysics
  implicit none
  real, parameter :: latent_heat = 2.5e6, cp = 1004
  type air
    real, allocatable, dimension(:, :) :: t, vapor, cloud, rain
  end type
contains
  elemental real function saturation(t, p)
    real, intent(in) :: t, p
    saturation = 380 / p * exp(17.27 * (t - 273.15) / (t - 35.85))
  end function

  elemental real function fall_speed(rain, rho)
    real, intent(in) :: rain, rho
    fall_speed = 0
    if (rain < 1e-9) return
    fall_speed = 14.2 * (rho * rain)**0.1364 * sqrt(1.2 / rho)
  end function

  subroutine kessler(ncol, nlev, dt, dz, p, rho, old, new, precipitation)
    integer, intent(in) :: ncol, nlev
    real, intent(in) :: dt, dz(nlev), p(ncol, nlev), rho(ncol, nlev)
    type(air), intent(in) :: old
    type(air), intent(inout) :: new
    real, intent(out) :: precipitation(ncol)
    real :: rain(nlev), speed(nlev), remaining, step, inflow, outflow
    real :: t, vapor, cloud, saturated, collected, excess, condensed, evaporated
    integer :: i, k
    do i = 1, ncol
      rain = old%rain(i, :)
      precipitation(i) = 0
      ! Rain may cross at most one layer in a substep.
      remaining = dt
      do while (remaining > 0)
        speed = fall_speed(rain, rho(i, :))
        step = remaining
        do k = 1, nlev
          if (speed(k) * step > 0.8 * dz(k)) step = 0.8 * dz(k) / speed(k)
        end do
        inflow = 0
        do k = nlev, 1, -1
          outflow = rho(i, k) * rain(k) * speed(k)
          rain(k) = rain(k) + step * (inflow - outflow) / (rho(i, k) * dz(k))
          inflow = outflow
        end do
        precipitation(i) = precipitation(i) + step * inflow
        remaining = remaining - step
      end do

      do k = 1, nlev
        t = old%t(i, k)
        vapor = old%vapor(i, k)
        cloud = old%cloud(i, k)
        if (cloud > 0) then
          collected = 1e-3 * max(cloud - 1e-3, 0.0) + 2.2 * cloud * rain(k)**0.875
          collected = min(dt * collected, cloud)
          cloud = cloud - collected
          rain(k) = rain(k) + collected
        end if
        saturated = saturation(t, p(i, k))
        excess = (vapor - saturated) / (1 + saturated * 4098 * latent_heat / cp / (t - 35.85)**2)
        condensed = max(excess, -cloud)
        evaporated = 0
        if (excess < condensed .and. rain(k) > 1e-9) then
          evaporated = dt * 5e-4 * (1 - vapor / saturated) * (rho(i, k) * rain(k))**0.525
          evaporated = min(evaporated, condensed - excess, rain(k))
        end if
        new%t(i, k) = t + latent_heat / cp * (condensed - evaporated)
        new%vapor(i, k) = vapor - condensed + evaporated
        new%cloud(i, k) = cloud + condensed
        new%rain(i, k) = rain(k) - evaporated
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use microphysics
#include "driver.inc"
  type(air), save :: old, new
  real, allocatable, save :: dz(:), p(:, :), rho(:, :), precipitation(:)
  real :: z, storm, cloudy
  integer :: ncol, nlev, i, k
  ncol = scaled(12000)
  nlev = 30 + scaled(10)
  allocate(dz(nlev), p(ncol, nlev), rho(ncol, nlev), precipitation(ncol))
  allocate(old%t, old%vapor, old%cloud, old%rain, new%t, new%vapor, new%cloud, new%rain, mold=p)
  z = 0
  do k = 1, nlev
    dz(k) = 70 + 8 * k
    z = z + dz(k)
    do i = 1, ncol
      storm = max(0.0, 0.3 + 0.7 * sin(0.05 * i) * cos(0.0031 * i))
      cloudy = storm * max(0.0, 1 - ((z - 3500) / 2500)**2)
      old%t(i, k) = 300 - 0.0065 * z + sin(0.02 * i)
      p(i, k) = 1e5 * exp(-z / 8000)
      rho(i, k) = p(i, k) / (287 * old%t(i, k))
      old%vapor(i, k) = min(0.75 + 2 * cloudy, 1.01) * saturation(old%t(i, k), p(i, k))
      old%cloud(i, k) = 2e-3 * cloudy
      old%rain(i, k) = 3e-3 * storm**2 * max(0.0, 1 - z / 5000)
    end do
  end do
  call use_as_output(F32, new%t, sizeof(p))
  call use_as_output(F32, new%vapor, sizeof(p))
  call use_as_output(F32, new%cloud, sizeof(p))
  call use_as_output(F32, new%rain, sizeof(p))
  call use_as_output(F32, precipitation, sizeof(precipitation))
  do while (next_run())
    call kessler(ncol, nlev, 30.0, dz, p, rho, old, new, precipitation)
  end do
end subroutine
