! The loops that array syntax stands for join the loops around them.
!
! RUN: %same %s -g %trace | FileCheck %s
! RUN: %if x86_64 %{ flang -O3 -march=x86-64-v3 -fpass-plugin=%plugin -Rpass=ferrite-loops \
! RUN:   -module-dir %t.ferrite.modules -c %s -o %t.o 2>&1 | grep "register kernel" %}

module clustering
contains
  subroutine distances(d, x, centres)
    real(8), intent(out) :: d(:, :)
    real(8), intent(in) :: x(:, :), centres(:, :)
    integer :: i, j
    ! CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
    do i = 1, size(x, 1)
      do j = 1, size(centres, 1)
        d(i, j) = sqrt(sum((x(i, :) - centres(j, :))**2))
      end do
    end do
  end subroutine
end module

program main
  use clustering
  real(8) :: d(67, 61), x(134, 71), centres(61, 71)
  call random_init(.true., .true.)
  call random_number(x)
  call random_number(centres)
  ! CHECK: ferrite: {{.*}}distances{{.*}}: optimized version ran
  !dir$ noinline
  call distances(d, x(1:67, :), centres)
  print '(z16)', d
  ! CHECK-NEXT: original ran; failed check: contiguity
  !dir$ noinline
  call distances(d, x(1:134:2, :), centres)
  print '(z16)', d
end program
