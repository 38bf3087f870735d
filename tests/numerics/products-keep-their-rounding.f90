! With default flags, each multiply-add is fused as in the plain build: in both versions of a nest,
! and in the loops beside it.
!
! RUN: %same %s
! RUN: %same %s %trace %disable=vectorizer | FileCheck %s
! RUN: %if avx2 %{ %same %s %trace %disable=vectorizer -march=x86-64-v3 -O2 | FileCheck %s %}

module nests
contains
  subroutine scaled_product(n, alpha, beta, c, a, b)
    real(8) :: alpha, beta, c(n, n), a(n, n), b(n, n), total
    do j = 1, n
      do i = 1, n
        total = 0
        do k = 1, n
          total = total + a(k, i) * b(j, k)
        end do
        c(i, j) = alpha * total + beta * c(i, j)
      end do
    end do
    do i = 1, n
      c(i, 1) = alpha * a(i, 1) - beta * b(i, 2)
    end do
  end subroutine

  ! The product that does not change in the inner loop is hoisted, and so rounded.
  subroutine hoisted(n, c, a, b)
    real(8) :: c(n, n), a(n, n), b(n, n)
    do i = 1, n
      do j = 1, n
        c(i, j) = a(i, 1) * b(i, 1) + c(i, j)
      end do
    end do
  end subroutine

  ! The SLP vectorizer pairs the two parts.
  subroutine complex_product(n, c, a, b)
    complex(8) :: c(n, n), a(n, n), b(n, n)
    do j = 1, n
      do k = 1, n
        do i = 1, n
          c(i, j) = c(i, j) + b(k, j) * a(i, k)
        end do
      end do
    end do
  end subroutine
end module

program main
  use nests
  integer, volatile :: n
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  complex(8), allocatable :: z(:, :)
  do n0 = 203, 5, -198
    n = n0
    allocate(a(n, n), b(n, n), c(n, n))
    call random_number(a); call random_number(b); call random_number(c)
    !dir$ noinline
    call scaled_product(n, 0.3d0, 0.7d0, c, a, b)
    print '(z16)', iparity(transfer(c, [0_8]))
    !dir$ noinline
    call hoisted(n, a, c, b)
    print '(z16)', iparity(transfer(a, [0_8]))
    z = cmplx(a, b, 8)
    !dir$ noinline
    call complex_product(n, z, cmplx(b, c, 8), cmplx(c, a, 8))
    print '(z16)', iparity(transfer(z, [0_8]))
    deallocate(a, b, c)
  end do
end program

! CHECK: scaled_product{{.*}}: optimized version ran
! CHECK: hoisted{{.*}}: optimized version ran
! CHECK: complex_product{{.*}}: optimized version ran
! CHECK: scaled_product{{.*}}: original ran
! CHECK: hoisted{{.*}}: original ran
! CHECK: complex_product{{.*}}: original ran
