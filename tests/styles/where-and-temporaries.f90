! The mask of a `where`, and the copy of an overlapping right side, do not break up their nests.
!
! RUN: %same %s -g %force %trace | FileCheck %s

module layers
contains
  subroutine forward(y, w, x)
    real, intent(out) :: y(:, :)
    real, intent(in) :: w(:, :), x(:, :)
    integer :: s, k
    ! CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
    do s = 1, size(x, 2)
      y(:, s) = -15.0
      do k = 1, size(x, 1)
        y(:, s) = y(:, s) + w(:, k) * x(k, s)
      end do
      where (y(:, s) < 0.0) y(:, s) = 0.0
    end do
  end subroutine

  subroutine relax(u, n, m, steps)
    real :: u(:, :)
    integer :: n, m, steps, t
    ! CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}tiled in time
    do t = 1, steps
      u(2:n-1, 2:m-1) = 0.25 * (u(1:n-2, 2:m-1) + u(3:n, 2:m-1) + u(2:n-1, 1:m-2) + u(2:n-1, 3:m))
    end do
  end subroutine
end module

program main
  use layers
  real :: y(67, 53), w(67, 61), x(61, 53)
  call random_init(.true., .true.)
  call random_number(w)
  call random_number(x)
  ! CHECK: ferrite: {{.*}}forward{{.*}}: optimized version ran
  !dir$ noinline
  call forward(y, w, x)
  print '(z8)', y
  ! CHECK: ferrite: {{.*}}relax{{.*}}: optimized version ran
  !dir$ noinline
  call relax(w, 67, 61, 37)
  print '(z8)', w
end program
