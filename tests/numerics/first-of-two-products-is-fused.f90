! Of two products in a sum, the new version fuses the one that the plain build does.
!
! RUN: %same %s %trace | FileCheck %s
!
! CHECK: nest optimized: {{.*}}skewed
! CHECK: optimized version ran

module m
contains
  subroutine sor(n, u, f)
    integer :: n, i, j
    real(8) :: u(n,n), f(n,n)
    do j = 2, n - 1
      do i = 2, n - 1
        u(i,j) = -0.5d0*u(i,j) + 0.375d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1) - 0.01d0*f(i,j))
      end do
    end do
  end subroutine
end module
program main
  use m
  integer, volatile :: n = 603
  real(8), allocatable :: u(:,:), f(:,:)
  allocate(u(n,n), f(n,n))
  call random_number(u); call random_number(f)
  call sor(n, u, f)
  print '(z16)', iparity(transfer(u, [0_8]))
end program
