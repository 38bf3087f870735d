! flang's directives are respected too.
!
! RUN: flang -O3 -fpass-plugin=%plugin -Rpass=ferrite -Rpass-missed=ferrite -c %s -o %t.o 2>&1 \
! RUN:   | FileCheck %s --implicit-check-not="nest optimized"

subroutine steered(n, a)
  real :: a(n, n)
  ! CHECK: not optimized: a loop has its own 'vectorize' pragma
  do i = 1, n
    !dir$ novector
    do j = 1, n
      a(i, j) = 2 * a(i, j)
    end do
  end do
end

subroutine free(n, a)
  real :: a(n, n)
  ! CHECK: loop nest optimized
  do i = 1, n
    do j = 1, n
      a(i, j) = 2 * a(i, j)
    end do
  end do
end
