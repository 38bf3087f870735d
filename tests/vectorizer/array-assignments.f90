! flang calls its runtime to assign to a whole allocatable, and to pass a section with gaps. The lanes
! run where neither allocates.
!
! RUN: %same %s -mllvm -unswitch-threshold=0 %force %trace %disable=scops | FileCheck %s

module columns
  real(8), allocatable :: kept(:)
contains
  subroutine smooth(m, n, x, y)
    real(8) :: x(m, n), y(n)
    do i = 1, n
      kept = x(:, i) + 1
      kept = kept(m:1:-1)
      y(i) = 0
      do k = 1, m
        y(i) = 1 / (2 + y(i) + kept(k))
      end do
    end do
  end subroutine

  real(8) function fraction_of(terms)
    real(8), intent(in) :: terms(5)
    fraction_of = 0
    do k = 1, 40
      fraction_of = 1 / (1 + fraction_of + terms(1 + mod(k, 5)))
      if (fraction_of > 0.8d0) exit
    end do
  end function

  subroutine fractions(x, y)
    real(8) :: x(:, :), y(:)
    do i = 1, size(y)
      y(i) = fraction_of(x(:, i))
    end do
  end subroutine

  subroutine ragged(m, n, x, y)
    real(8) :: x(m, n), y(n)
    do i = 1, n
      kept = x(:1 + mod(i, m), i)
      y(i) = kept(size(kept))
    end do
  end subroutine
end module

program main
  use columns
  real(8) :: x(10, 75), y(75)
  call random_init(.true., .true.)
  call random_number(x)
  ! CHECK: ferrite: {{.*}}smooth:11: original ran
  !dir$ noinline
  call smooth(10, 75, x, y)
  print *, y, kept, lbound(kept)
  ! CHECK: ferrite: {{.*}}smooth:11: optimized version ran
  deallocate(kept)
  allocate(kept(-3:6))
  !dir$ noinline
  call smooth(10, 75, x, y)
  print *, y, lbound(kept), kept
  ! CHECK: ferrite: {{.*}}smooth:11: original ran
  !dir$ noinline
  call smooth(5, 75, x, y)
  print *, y, kept
  ! CHECK: ferrite: {{.*}}fractions:32: optimized version ran
  !dir$ noinline
  call fractions(x(:5, :), y)
  print *, y
  ! CHECK: ferrite: {{.*}}fractions:32: original ran
  !dir$ noinline
  call fractions(x(::2, :), y)
  print *, y
  ! CHECK-NOT: ragged{{.*}}optimized version ran
  !dir$ noinline
  call ragged(10, 75, x, y)
  print *, y, kept
end program
