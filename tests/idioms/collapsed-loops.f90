! flang's `collapse` divides in another order, and without signs.
!
! RUN: env OMP_NUM_THREADS=3 %same %s %libomp | FileCheck %s

subroutine smooth(w, h, d, a, b)
  integer :: w, h, d, x, y, z
  real(8) :: a(w, h, d), b(w, h, d)
  ! CHECK: :[[@LINE+1]]:{{.*}} loop cut into rows
  !$omp parallel do collapse(3)
  do z = 1, d
    do y = 2, h
      do x = 2, w
        a(x, y, z) = 0.3d0 * a(x, y, z) + b(x - 1, y, z) - b(x, y - 1, z)
      end do
    end do
  end do
end

program main
  real(8) :: a(30000), b(30000)
  integer, volatile :: n
  do i = 0, 30, 3
    n = i
    a = [(sin(real(k, 8)), k = 1, size(a))]
    b = a(size(a):1:-1)
    call smooth((n), 31 - n, 7, a, b)
    print *, iparity(transfer(a, [0_8]))
  end do
end
