! The columns of assumed-shape arrays are taken to be contiguous, and a section with gaps runs the
! original. INT saturates as in scalar code.
!
! RUN: %same %s %force %trace %disable=scops | FileCheck %s

module columns
contains
  subroutine count_steps(x, steps)
    real(8), intent(in) :: x(:, :)
    integer, intent(out) :: steps(:)
    real(8) :: level
    integer :: i, k
    do i = 1, size(x, 1)
      level = 0
      do k = 1, size(x, 2)
        level = 0.5d0 * level + x(i, k)
        if (level > 1.5d0) exit
      end do
      steps(i) = int(100 * level)
    end do
  end subroutine
end module

program main
  use columns
  real(8) :: x(74, 19)
  integer :: steps(74)
  call random_init(.true., .true.)
  call random_number(x)
  x(40, 1) = 1d12
  ! CHECK: loop vectorized: {{.*}}inner loop
  ! CHECK: ferrite: {{.*}}count_steps{{.*}}: optimized version ran
  !dir$ noinline
  call count_steps(x, steps)
  print *, steps
  ! CHECK: ferrite: {{.*}}count_steps{{.*}}: original ran; failed check: overflow
  !dir$ noinline
  call count_steps(x(::2, :), steps(:37))
  print *, steps
end program
