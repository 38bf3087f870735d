! The descriptors of a module's allocatable arrays are read once, before the nest.
!
! RUN: %same %s -g %trace | FileCheck %s

module state
  integer :: n
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
contains
  subroutine multiply()
    integer :: i, j, k
    ! CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
    do i = 1, n
      do j = 1, n
        do k = 1, n
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

program main
  use state
  allocate(a(0:70, 67), b(67, -2:67), c(69, 68))
  call random_init(.true., .true.)
  call random_number(a)
  call random_number(b)
  call random_number(c)
  n = 67
  ! CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  !dir$ noinline
  call multiply()
  n = 2
  ! CHECK-NEXT: original ran; failed check: size
  !dir$ noinline
  call multiply()
  print '(z16)', c
end program
