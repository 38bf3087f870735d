! An assumed-shape array is taken to be contiguous in each column, and the program checks that.
!
! RUN: flang -O1 -S -emit-llvm %s -o %t.ll
! RUN: %opt -passes='print<ferrite-scops>' -disable-output %t.ll | FileCheck %s
! RUN: %opt -passes='print<ferrite-scops>' -disable-output %t.ll -ferrite-disable=descriptors \
! RUN:   | not grep contiguous
! RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE
! RUN: %same %s %force %trace %disable=descriptors | not grep contiguity

! CHECK: SCoP in add
! CHECK: assumed that a descriptor's array is contiguous
subroutine add(c, a)
  real(8), intent(inout) :: c(:, :)
  real(8), intent(in) :: a(:, :)
  integer :: i, j
  do i = 1, size(c, 1)
    do j = 1, size(c, 2)
      c(i, j) = c(i, j) * 0.5d0 + a(i, j)
    end do
  end do
end subroutine

program main
  interface
    subroutine add(c, a)
      real(8), intent(inout) :: c(:, :)
      real(8), intent(in) :: a(:, :)
    end subroutine
  end interface
  real(8) :: c(40, 30), a(40, 30)
  call random_init(.true., .true.)
  call random_number(c)
  call random_number(a)
  ! TRACE-COUNT-2: ferrite: add{{.*}}: optimized version ran
  !dir$ noinline
  call add(c, a)
  !dir$ noinline
  call add(c(3:20, 1:30:2), a(1:18, 1:15))
  ! TRACE: ferrite: add{{.*}}: original ran; failed check: contiguity
  !dir$ noinline
  call add(c(1:40:2, :), a(1:20, :))
  print '(z16)', c
end program
