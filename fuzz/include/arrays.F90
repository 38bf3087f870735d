! Makes and prints the arrays of the programs in fuzz/fortran. ELEMENT is their type.
module arrays
  implicit none
  private
  public :: holder1, holder2, make, view, show, show_pool, clear_flags, print_flags

  type holder1
    ELEMENT, allocatable :: v(:)
  end type
  type holder2
    ELEMENT, allocatable :: v(:, :)
  end type

  ! In main.c.
  interface
    subroutine clear_flags() bind(c)
    end subroutine
    subroutine print_flags() bind(c)
    end subroutine
  end interface

  interface make
    module procedure make1, make2
  end interface
  interface view
    module procedure view1, view2
  end interface
  interface show
    module procedure show1, show2
  end interface

  ! Views lie in here, with the elements that they skip.
  ELEMENT, target :: pool(2**20)
  integer :: used = 0, latest = 0
  integer(8) :: state = 1

contains

  ! The values lie in (-1, 1) and use the whole significand, so a reordered sum shows.
  subroutine fill(a, count)
    integer, intent(in) :: count
    ELEMENT, intent(out) :: a(count)
    integer :: i
    do i = 1, count
      state = mod(state * 48271, 2147483647_8)
      a(i) = cmplx(mod(state, 2001_8) - 1000, mod(state, 1999_8) - 1000, 8) / 1013.0_8
    end do
  end subroutine

  ! The sign and the payload of a NaN are not defined.
  integer(8) function bits(x)
    real(8), value :: x
    bits = merge(1_8, transfer(x, 1_8), x /= x)
  end function

  subroutine print_hash(a, count)
    integer, intent(in) :: count
    ELEMENT, intent(in) :: a(count)
    integer(8) :: hash
    complex(8) :: z
    integer :: i
    hash = 0
    do i = 1, count
      z = a(i)
      hash = ieor(ieor(hash, bits(z%re)), ishftc(bits(z%im), 31))
      hash = ieor(hash, ishft(hash, 13))
      hash = ieor(hash, ishft(hash, -7))
      hash = ieor(hash, ishft(hash, 17))
    end do
    print '(z16.16)', hash
    flush(6)
  end subroutine

  subroutine make1(a, lower, n)
    ELEMENT, allocatable, intent(out) :: a(:)
    integer, value :: lower, n
    allocate(a(lower:lower + n - 1))
    call fill(a, n)
  end subroutine

  subroutine make2(a, lower, n, m)
    ELEMENT, allocatable, intent(out) :: a(:, :)
    integer, value :: lower, n, m
    allocate(a(lower:lower + n - 1, lower:lower + m - 1))
    call fill(a, n * m)
  end subroutine

  ! Unless the shift is negative, the new view starts that far into the one before it.
  integer function reserve(count, shift) result(start)
    integer, value :: count, shift
    start = merge(used, latest + shift, shift < 0)
    latest = start
    if (start + count > used) call fill(pool(used + 1:), start + count - used)
    used = max(used, start + count)
  end function

  subroutine view1(a, lower, n, stride, shift)
    ELEMENT, pointer, intent(out) :: a(:)
    integer, value :: lower, n, stride, shift
    integer :: first
    first = reserve(n * abs(stride), shift) + merge(1, n * abs(stride), stride > 0)
    a(lower:) => pool(first:first + (n - 1) * stride:stride)
  end subroutine

  ! Its columns are apart if their length is odd.
  subroutine view2(a, lower, n, m, stride, shift)
    ELEMENT, pointer, intent(out) :: a(:, :)
    integer, value :: lower, n, m, stride, shift
    ELEMENT, pointer :: whole(:, :)
    integer :: rows, start, first
    rows = n * abs(stride) + mod(n, 2)
    start = reserve(rows * m, shift)
    whole(1:rows, 1:m) => pool(start + 1:)
    first = merge(1, rows, stride > 0)
    a(lower:, lower:) => whole(first:first + (n - 1) * stride:stride, :)
  end subroutine

  subroutine show1(a)
    ELEMENT, allocatable, intent(in) :: a(:)
    call print_hash(a, size(a))
  end subroutine

  subroutine show2(a)
    ELEMENT, allocatable, intent(in) :: a(:, :)
    call print_hash(a, size(a))
  end subroutine

  ! Also ends all views.
  subroutine show_pool()
    call print_hash(pool, used)
    used = 0
    latest = 0
  end subroutine
end module
