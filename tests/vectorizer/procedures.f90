! Contained and elemental procedures run in lanes, unless they print.
!
! RUN: %same %s %force %trace %disable=scops | FileCheck %s

module physics
contains
  elemental real(8) function root(x)
    real(8), intent(in) :: x
    root = 1 + x
    do while (root * root - x > 1d-9)
      root = 0.5d0 * (root + x / root)
    end do
  end function
end module

subroutine roots(n, y, x)
  use physics
  integer :: n, i
  real(8) :: y(n), x(n)
  ! CHECK: :[[#ROOTS:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 inner loop
  do i = 1, n
    !dir$ noinline
    y(i) = root(x(i))
  end do
end subroutine

subroutine columns(n, m, t, rate)
  integer :: n, m, i
  real(8) :: t(m, n), rate
  ! CHECK: :[[#COLUMNS:@LINE+1]]:{{.*}} loop vectorized: {{.*}}inner loop
  do i = 1, n
    !dir$ noinline
    call mix(t(:, i))
  end do
contains
  subroutine mix(column)
    real(8) :: column(m)
    integer :: k
    do k = 2, m
      if (column(k) < column(k - 1)) column(k) = column(k) + rate * column(k - 1)
    end do
  end subroutine
end subroutine

subroutine report(n, y)
  integer :: n, i
  real(8) :: y(n)
  ! CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized:
  do i = 1, n
    call put(y(i))
  end do
contains
  subroutine put(value)
    real(8) :: value
    print '(z16)', value
  end subroutine
end subroutine

program main
  real(8) :: x(203), y(203), t(13, 203)
  call random_init(.true., .true.)
  call random_number(x)
  call random_number(t)
  ! CHECK: ferrite: roots_:[[#ROOTS]]: optimized version ran
  !dir$ noinline
  call roots(203, y, x)
  ! CHECK: ferrite: columns_:[[#COLUMNS]]: optimized version ran
  !dir$ noinline
  call columns(203, 13, t, 0.25d0)
  !dir$ noinline
  call report(203, y)
  print '(z16)', t
end program
