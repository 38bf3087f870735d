! Nodal forces and strain energy of neo-Hookean tetrahedra, and the most compressed of them.
module rubber
  implicit none
  type tetrahedron
    integer :: nodes(4)
    real(8) :: volume, gradients(3, 3) ! Of the first three shape functions, at rest.
  end type
contains
  pure function cross(a, b)
    real(8), intent(in) :: a(3), b(3)
    real(8) :: cross(3)
    cross = [a(2) * b(3) - a(3) * b(2), a(3) * b(1) - a(1) * b(3), a(1) * b(2) - a(2) * b(1)]
  end function

  pure subroutine cofactors(a, c, determinant)
    real(8), intent(in) :: a(3, 3)
    real(8), intent(out) :: c(3, 3), determinant
    c(:, 1) = cross(a(:, 2), a(:, 3))
    c(:, 2) = cross(a(:, 3), a(:, 1))
    c(:, 3) = cross(a(:, 1), a(:, 2))
    determinant = dot_product(a(:, 1), c(:, 1))
  end subroutine

  subroutine internal_forces(elements, x, mu, lambda, forces, energy, worst)
    type(tetrahedron), intent(in) :: elements(:)
    real(8), intent(in) :: x(:, :), mu, lambda
    real(8), intent(out) :: forces(3, 4, size(elements)), energy
    integer, intent(out) :: worst
    real(8) :: edges(3, 3), f(3, 3), cof(3, 3), stress(3, 3), jacobian, log_j, smallest
    integer :: e, a
    energy = 0
    smallest = huge(smallest)
    worst = 0
    do e = 1, size(elements)
      associate (element => elements(e))
        do a = 1, 3
          edges(:, a) = x(:, element%nodes(a)) - x(:, element%nodes(4))
        end do
        f = matmul(edges, transpose(element%gradients))
        call cofactors(f, cof, jacobian)
        if (jacobian < smallest) then
          smallest = jacobian
          worst = e
        end if
        if (jacobian < 0.05d0) then ! A crushed element carries no load.
          forces(:, :, e) = 0
          cycle
        end if
        log_j = log(jacobian)
        stress = mu * f + (lambda * log_j - mu) / jacobian * cof
        forces(:, 1:3, e) = -element%volume * matmul(stress, element%gradients)
        forces(:, 4, e) = -forces(:, 1, e) - forces(:, 2, e) - forces(:, 3, e)
        energy = energy + element%volume * (mu * ((sum(f**2) - 3) / 2 - log_j) &
                                            + lambda / 2 * log_j**2)
      end associate
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use rubber
#include "driver.inc"
  integer, parameter :: side = 20, strides(3) = [1, side, side**2]
  type(tetrahedron), allocatable, save :: elements(:)
  real(8), allocatable, save :: rest(:, :), x(:, :), forces(:, :, :)
  real(8), save :: energy(1)
  integer, save :: worst(1)
  real(8) :: edges(3, 3), cof(3, 3), determinant, angle
  integer :: layers, n, e, a, b, c
  layers = scaled(60)
  allocate(rest(3, side**2 * (layers + 1)), elements(6 * (side - 1)**2 * layers))
  allocate(x, mold=rest)
  ! A twisted bar with ripples along it.
  do n = 1, size(rest, 2)
    rest(:, n) = 1d-3 * [mod(n - 1, side), mod((n - 1) / side, side), (n - 1) / side**2]
    angle = 15 * rest(3, n)
    x(1, n) = rest(1, n) * cos(angle) - rest(2, n) * sin(angle)
    x(2, n) = rest(1, n) * sin(angle) + rest(2, n) * cos(angle)
    x(3, n) = 0.95d0 * rest(3, n) + 5d-4 * sin(200 * rest(3, n)) * cos(90 * rest(1, n))
  end do
  ! Each path along the edges of a cube, between two opposite corners, gives a tetrahedron.
  e = 0
  do n = 1, side**2 * layers
    if (mod(n, side) == 0 .or. mod((n - 1) / side, side) == side - 1) cycle
    do a = 1, 3
      do b = 1, 3
        if (a == b) cycle
        e = e + 1
        elements(e)%nodes = n + [strides(a), strides(a) + strides(b), sum(strides), 0]
        do c = 1, 3
          edges(:, c) = rest(:, elements(e)%nodes(c)) - rest(:, n)
        end do
        call cofactors(edges, cof, determinant)
        elements(e)%gradients = cof / determinant
        elements(e)%volume = abs(determinant) / 6
      end do
    end do
  end do
  allocate(forces(3, 4, e))
  call use_as_output(F64, forces, sizeof(forces))
  call use_as_output(F64, energy, sizeof(energy))
  call use_as_output(I32, worst, sizeof(worst))
  do while (next_run())
    call internal_forces(elements, x, 1d6, 2d7, forces, energy(1), worst(1))
  end do
end subroutine
