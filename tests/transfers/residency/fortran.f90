! flang optimizes the host's code twice. The second time leaves the added code alone.
!
! REQUIRES: x86_64
! RUN: flang -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -fpass-plugin=%plugin \
! RUN:   -Rpass=ferrite -Rpass-missed=ferrite -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=omp_target_is_present

subroutine accumulate(a, b, n, steps)
  integer :: n, steps, i, step
  real(8) :: a(n), b(n)
  do step = 1, steps
    ! CHECK-DAG: 'a' does not stay on the device: it is mapped only 'to', and the device code does not
    ! CHECK-DAG: 'b' stays on the device across the loop (line [[@LINE-2]])
    !$omp target teams distribute parallel do map(to: a) map(tofrom: b)
    do i = 1, n
      b(i) = b(i) + a(i)
    end do
  end do
end subroutine
