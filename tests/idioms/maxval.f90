! Each lane finds a `maxval` of its own, if the running maximum is a number.
!
! RUN: %same %s %trace | FileCheck %s

subroutine extremes(n, a, low, high)
  integer :: n
  real(8) :: a(n), low, high
  ! CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized: {{[0-9]+}} lanes [-
  high = maxval(a)
  ! CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized: {{[0-9]+}} lanes [-
  low = minval(a)
end

program main
  use ieee_arithmetic
  real(8) :: a(3000), low, high
  integer, volatile :: n = 3000
  ! CHECK: ferrite: extremes_:{{[0-9]+}}: {{.*}}version ran
  ! CHECK: ferrite: extremes_:{{[0-9]+}}: original ran
  do i = 1, 6
    a = [(sin(real(k * i, 8)), k = 1, size(a))]
    if (i == 2) a(2::7) = ieee_value(low, ieee_quiet_nan)
    if (i == 3) a(:100) = ieee_value(low, ieee_quiet_nan)
    if (i == 4) a = ieee_value(low, ieee_quiet_nan)
    if (i >= 5) a = sign(0d0, a)
    !dir$ noinline
    call extremes((n), a, low, high)
    print '(2z17)', low, high
  end do
end
