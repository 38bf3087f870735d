! One backward Euler step of stiff ozone and nitrogen oxide chemistry in each cell of an air basin.
module smog
  implicit none
  integer, parameter :: no = 1, no2 = 2, o3 = 3, oh = 4, ho2 = 5, co = 6, nspec = 6
contains
  ! Concentrations are in parts per billion, and times in seconds.
  subroutine react(dt, temperature, sunlight, before, after, iterations)
    real(8), intent(in) :: dt, temperature(:), sunlight(:), before(:, :)
    real(8), intent(out) :: after(:, :)
    integer, intent(out) :: iterations(:)
    real(8) :: k(7), y(nspec), f(nspec), jac(nspec, nspec), delta(nspec)
    integer :: cell, s, iteration
    do cell = 1, size(temperature)
      k(1) = 9d-3 * sunlight(cell)                        ! NO2 + light -> NO + O3
      k(2) = 7.4d-2 * exp(-1500 / temperature(cell))      ! NO + O3 -> NO2
      k(3) = 3d-6 * sunlight(cell)**2                     ! O3 + light -> 2 OH
      k(4) = 5.7d-3                                       ! CO + OH -> HO2
      k(5) = 8.4d-2 * exp(270 / temperature(cell))        ! HO2 + NO -> OH + NO2
      k(6) = 0.27d0 * (300 / temperature(cell))**2.5d0    ! OH + NO2 -> HNO3
      k(7) = 7.4d-3 * exp(660 / temperature(cell))        ! 2 HO2 -> H2O2
      y = before(:, cell)
      do iteration = 1, 20
        call tendencies()
        delta = before(:, cell) + dt * f - y
        jac = -dt * jac
        do s = 1, nspec
          jac(s, s) = jac(s, s) + 1
        end do
        call solve(jac, delta)
        y = max(y + delta, 0.1d0 * y)
        if (all(abs(delta) <= 1d-6 * y + 1d-12)) exit
      end do
      after(:, cell) = y
      iterations(cell) = iteration
    end do
  contains
    subroutine tendencies()
      real(8) :: r(7)
      r = k * [y(no2), y(no) * y(o3), y(o3), y(co) * y(oh), y(ho2) * y(no), y(oh) * y(no2), &
               y(ho2)**2]
      f(no) = r(1) - r(2) - r(5)
      f(no2) = -f(no) - r(6)
      f(o3) = r(1) - r(2) - r(3)
      f(oh) = 2 * r(3) - r(4) + r(5) - r(6)
      f(ho2) = r(4) - r(5) - 2 * r(7)
      f(co) = -r(4)
      jac = 0
      jac(no, no) = -k(2) * y(o3) - k(5) * y(ho2)
      jac(no, no2) = k(1)
      jac(no, o3) = -k(2) * y(no)
      jac(no, ho2) = -k(5) * y(no)
      jac(no2, no) = -jac(no, no)
      jac(no2, no2) = -k(1) - k(6) * y(oh)
      jac(no2, o3) = k(2) * y(no)
      jac(no2, oh) = -k(6) * y(no2)
      jac(no2, ho2) = k(5) * y(no)
      jac(o3, no) = -k(2) * y(o3)
      jac(o3, no2) = k(1)
      jac(o3, o3) = -k(2) * y(no) - k(3)
      jac(oh, no) = k(5) * y(ho2)
      jac(oh, no2) = -k(6) * y(oh)
      jac(oh, o3) = 2 * k(3)
      jac(oh, oh) = -k(4) * y(co) - k(6) * y(no2)
      jac(oh, ho2) = k(5) * y(no)
      jac(oh, co) = -k(4) * y(oh)
      jac(ho2, no) = -k(5) * y(ho2)
      jac(ho2, oh) = k(4) * y(co)
      jac(ho2, ho2) = -k(5) * y(no) - 4 * k(7) * y(ho2)
      jac(ho2, co) = k(4) * y(oh)
      jac(co, oh) = -k(4) * y(co)
      jac(co, co) = -k(4) * y(oh)
    end subroutine
  end subroutine

  ! Gaussian elimination without pivoting. The solution replaces b.
  pure subroutine solve(a, b)
    real(8), intent(inout) :: a(nspec, nspec), b(nspec)
    real(8) :: factor
    integer :: i, j
    do j = 1, nspec - 1
      do i = j + 1, nspec
        if (a(i, j) == 0) cycle
        factor = a(i, j) / a(j, j)
        a(i, j + 1:) = a(i, j + 1:) - factor * a(j, j + 1:)
        b(i) = b(i) - factor * b(j)
      end do
    end do
    do i = nspec, 1, -1
      b(i) = (b(i) - dot_product(a(i, i + 1:), b(i + 1:))) / a(i, i)
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use smog
#include "driver.inc"
  real(8), allocatable, save :: temperature(:), sunlight(:), before(:, :), after(:, :)
  integer, allocatable, save :: iterations(:)
  real(8) :: traffic
  integer :: n, i
  n = scaled(25000)
  allocate(temperature(n), sunlight(n), before(nspec, n), after(nspec, n), iterations(n))
  do i = 1, n
    traffic = exp(2 * sin(0.04d0 * i) * cos(0.0013d0 * i))
    sunlight(i) = max(0d0, 0.3d0 + 0.7d0 * sin(0.003d0 * i))
    temperature(i) = 285 + 15 * sunlight(i) + 2 * sin(0.05d0 * i)
    before(:, i) = [traffic, 3 * traffic, 60 / (1 + 0.2d0 * traffic), 1d-4, 5d-3, &
                    100 + 60 * traffic]
  end do
  call use_as_output(F64, after, sizeof(after))
  call use_as_output(I32, iterations, sizeof(iterations))
  do while (next_run())
    call react(60d0, temperature, sunlight, before, after, iterations)
  end do
end subroutine
