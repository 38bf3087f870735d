! Convective available potential energy, from lifting the most energetic low parcel of each column.
module convection
  implicit none
  real(8), parameter :: rd = 287.04d0, cp = 1004.6d0, lv = 2.501d6, g = 9.81d0
contains
  elemental real(8) function saturation_ratio(t, p)
    real(8), intent(in) :: t, p
    real(8) :: e
    e = 611.2d0 * exp(17.67d0 * (t - 273.15d0) / (t - 29.65d0))
    saturation_ratio = 0.622d0 * e / (p - e)
  end function

  ! Condenses whatever exceeds saturation, which warms the parcel.
  elemental subroutine condense(p, t, q)
    real(8), intent(in) :: p
    real(8), intent(inout) :: t, q
    real(8) :: qs, water
    integer :: iteration
    qs = saturation_ratio(t, p)
    if (q <= qs) return
    do iteration = 1, 10
      water = (q - qs) / (1 + lv / cp * qs * 4302.6d0 / (t - 29.65d0)**2)
      t = t + lv / cp * water
      q = q - water
      if (abs(water) < 1d-7) exit
      qs = saturation_ratio(t, p)
    end do
  end subroutine

  subroutine lift_parcels(p, z, t, q, cape, inhibition, cloud_top)
    real(8), intent(in), dimension(:, :, :) :: p, z, t, q
    real(8), intent(out), dimension(:, :) :: cape, inhibition
    integer, intent(out) :: cloud_top(:, :)
    real(8) :: energy, most, tp, qp, work
    integer :: i, j, k, source
    do j = 1, size(t, 2)
      do i = 1, size(t, 1)
        source = 1
        most = 0
        do k = 1, size(t, 3)
          if (p(i, j, k) < p(i, j, 1) - 2d4) exit
          energy = cp * t(i, j, k) + g * z(i, j, k) + lv * q(i, j, k)
          if (energy > most) then
            most = energy
            source = k
          end if
        end do

        tp = t(i, j, source)
        qp = q(i, j, source)
        cape(i, j) = 0
        inhibition(i, j) = 0
        cloud_top(i, j) = 0
        do k = source + 1, size(t, 3)
          tp = tp * (p(i, j, k) / p(i, j, k - 1))**(rd / cp)
          call condense(p(i, j, k), tp, qp)
          work = rd * (tp * (1 + 0.61d0 * qp) - t(i, j, k) * (1 + 0.61d0 * q(i, j, k))) &
                 * log(p(i, j, k - 1) / p(i, j, k))
          if (work > 0) then
            cape(i, j) = cape(i, j) + work
            cloud_top(i, j) = k
          else if (cape(i, j) > 50) then
            exit
          else
            inhibition(i, j) = inhibition(i, j) - work
            if (inhibition(i, j) > 300) exit
          end if
        end do
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use convection
#include "driver.inc"
  real(8), allocatable, save :: p(:, :, :), z(:, :, :), t(:, :, :), q(:, :, :)
  real(8), allocatable, save :: cape(:, :), inhibition(:, :)
  integer, allocatable, save :: cloud_top(:, :)
  real(8) :: surface, humidity, height
  integer :: nx, ny, i, j, k
  integer, parameter :: nz = 40
  nx = scaled(100)
  ny = scaled(70)
  allocate(p(nx, ny, nz), z(nx, ny, nz), t(nx, ny, nz), q(nx, ny, nz))
  allocate(cape(nx, ny), inhibition(nx, ny), cloud_top(nx, ny))
  do k = 1, nz
    do j = 1, ny
      do i = 1, nx
        height = 150 * k + 6.5d0 * k**2
        surface = 302 - 12d0 * j / ny + 2 * sin(0.11d0 * i)
        humidity = 0.72d0 + 0.2d0 * sin(0.08d0 * i + 0.13d0 * j)
        z(i, j, k) = height
        ! A cool layer lies on the ground in places.
        t(i, j, k) = max(surface - 0.0066d0 * height, 212d0) &
                     - 4 * (1 + cos(0.07d0 * i)) * exp(-height / 300)
        p(i, j, k) = 101300 * (1 - 0.0066d0 * height / surface)**5.18d0
        q(i, j, k) = humidity * exp(-height / 9000) * saturation_ratio(t(i, j, k), p(i, j, k))
      end do
    end do
  end do
  call use_as_output(F64, cape, sizeof(cape))
  call use_as_output(F64, inhibition, sizeof(inhibition))
  call use_as_output(I32, cloud_top, sizeof(cloud_top))
  do while (next_run())
    call lift_parcels(p, z, t, q, cape, inhibition, cloud_top)
  end do
end subroutine
