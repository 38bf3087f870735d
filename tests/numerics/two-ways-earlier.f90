! LLVM rounds the complex update in two ways. A loop that follows it is vectorized, since nothing that it
! changes can reach the update. A loop that leads to the update stays as it was.
!
! REQUIRES: avx2
! RUN: %same %s %trace | FileCheck %s

subroutine update(n, weight, a, c, x, y)
  real(8) :: weight, x(n * n), y(n * n)
  complex(8) :: a(n, n), c(n, n), factor
  ! CHECK-DAG: :[[@LINE+1]]:{{.*}} not vectorized: LLVM rounds a multiply-add in more than one way
  do i = 1, n * n
    do while (y(i) < 100)
      y(i) = y(i) * weight + 1 / y(i)
    end do
  end do
  do j = 1, n
    do l = 1, n
      if (a(j, l) == 0) cycle
      factor = weight * conjg(a(j, l))
      do i = 1, j - 1
        c(i, j) = c(i, j) + factor * a(i, l)
      end do
      c(j, j) = real(c(j, j), 8) + real(factor * a(j, l), 8)
    end do
  end do
  ! CHECK-DAG: :[[@LINE+2]]:{{.*}} loop vectorized
  ! CHECK-DAG: ferrite: update_:[[@LINE+1]]: optimized version ran
  do i = 1, n * n
    do while (x(i) < 100)
      x(i) = x(i) * weight + 1 / x(i)
    end do
  end do
end

program main
  complex(8) :: a(40, 40), c(40, 40)
  real(8) :: x(1600), y(1600)
  integer, volatile :: n = 40
  a = reshape([(cmplx(sin(1d0 * k), cos(3d0 * k), 8), k = 1, size(a))], shape(a))
  c = transpose(a)
  x = [(2 + sin(1d0 * k), k = 1, size(x))]
  y = x
  !dir$ noinline
  call update((n), 1.25d0, a, c, x, y)
  print *, iparity(transfer(c, [0_8])), iparity(transfer([x, 2 * y], [0_8]))
end
