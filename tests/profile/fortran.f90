! A row has the procedure's name as the source spells it.
!
! RUN: %same %s %profile | FileCheck %s

module algebra
contains
  subroutine multiply(c, a, b)
    real(8) :: c(:,:), a(:,:), b(:,:)
    ! CHECK: {{ 4 +}}fortran.f90:[[@LINE+2]], in algebra::multiply: optimized
    ! CHECK-NEXT: 4x ran {{.*}}version
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i,j) = c(i,j) + a(i,k) * b(k,j)
        end do
      end do
    end do
  end subroutine
end module

program main
  use algebra
  real(8), allocatable :: a(:,:), c(:,:)
  integer, volatile :: n = 301, calls = 4
  procedure(multiply), pointer :: unknown
  unknown => multiply
  allocate(a(n,n), c(n,n))
  a = 3
  c = 1
  do i = 1, calls
    call unknown(c, a, a)
  end do
  print *, c(7,9)
end program
