! The energy of each atom in a copper slab, by the embedded-atom method with spline tables.
module metal
  implicit none
  integer, parameter :: knots = 1000, max_neighbors = 80
  real(8), parameter :: cutoff = 4.95d0, spacing = cutoff / (knots - 1)
  ! The coefficients of one cubic for each interval, in angstroms and electronvolts.
  real(8) :: density_table(4, knots), pair_table(4, knots)
contains
  subroutine site_energies(n, x, neighbor_count, neighbors, energy, embedding_slope, total)
    integer, intent(in) :: n, neighbor_count(n), neighbors(max_neighbors, n)
    real(8), intent(in) :: x(3, n)
    real(8), intent(out) :: energy(n), embedding_slope(n), total
    real(8) :: d(3), r2, t, rho, repulsion
    integer :: i, j, k, knot
    total = 0
    do i = 1, n
      rho = 0
      repulsion = 0
      do k = 1, neighbor_count(i)
        j = neighbors(k, i)
        d = x(:, j) - x(:, i)
        r2 = d(1)**2 + d(2)**2 + d(3)**2
        if (r2 >= cutoff**2) cycle
        t = sqrt(r2) / spacing + 1
        knot = min(int(t), knots - 1)
        t = t - knot
        rho = rho + cubic(density_table(:, knot), t)
        repulsion = repulsion + cubic(pair_table(:, knot), t)
      end do
      if (rho > 0) then
        energy(i) = repulsion - sqrt(rho)
        embedding_slope(i) = -0.5d0 / sqrt(rho)
      else
        energy(i) = repulsion
        embedding_slope(i) = 0
      end if
      total = total + energy(i)
    end do
  end subroutine

  pure real(8) function cubic(c, t)
    real(8), intent(in) :: c(4), t
    cubic = c(1) + t * (c(2) + t * (c(3) + t * c(4)))
  end function

  ! Hermite cubics for an exponential that has the given height at the nearest neighbors.
  subroutine tabulate(height, decay, table)
    real(8), intent(in) :: height, decay
    real(8), intent(out) :: table(4, knots)
    real(8) :: a, b, rate
    integer :: knot
    rate = -decay * spacing / 2.556d0
    do knot = 1, knots
      a = height * exp(decay + rate * (knot - 1))
      b = a * exp(rate)
      table(:, knot) = [a, rate * a, 3 * (b - a) - rate * (2 * a + b), 2 * (a - b) + rate * (a + b)]
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use metal
#include "driver.inc"
  integer, parameter :: side = 32
  real(8), allocatable, save :: x(:, :), energy(:), embedding_slope(:)
  integer, allocatable, save :: neighbor_count(:), neighbors(:, :)
  real(8), save :: total(1)
  integer :: layers, n, i, j, k, a, b, c, atom, other
  call tabulate(1.498d0, 4.556d0, density_table)
  call tabulate(0.0855d0, 10.96d0, pair_table)
  layers = scaled(160)
  n = side**2 / 2 * layers
  allocate(x(3, n), energy(n), embedding_slope(n), neighbor_count(n), neighbors(max_neighbors, n))
  call use_as_input(F64, x, sizeof(x))
  ! A face-centered lattice is the even sites of a cubic one. The lists reach four shells.
  neighbor_count = 0
  do k = 0, layers - 1
    do j = 0, side - 1
      do i = mod(j + k, 2), side - 1, 2
        atom = (i + side * (j + side * k)) / 2 + 1
        x(:, atom) = 1.8075d0 * [i, j, k] + 0.14d0 * x(:, atom)
        do c = max(k - 2, 0), min(k + 2, layers - 1)
          do b = max(j - 2, 0), min(j + 2, side - 1)
            do a = max(i - 2, 0), min(i + 2, side - 1)
              if (mod(a + b + c, 2) /= 0 .or. (a - i)**2 + (b - j)**2 + (c - k)**2 > 8) cycle
              other = (a + side * (b + side * c)) / 2 + 1
              if (other == atom) cycle
              neighbor_count(atom) = neighbor_count(atom) + 1
              neighbors(neighbor_count(atom), atom) = other
            end do
          end do
        end do
      end do
    end do
  end do
  call use_as_output(F64, energy, sizeof(energy))
  call use_as_output(F64, embedding_slope, sizeof(embedding_slope))
  call use_as_output(F64, total, sizeof(total))
  do while (next_run())
    call site_energies(n, x, neighbor_count, neighbors, energy, embedding_slope, total(1))
  end do
end subroutine
