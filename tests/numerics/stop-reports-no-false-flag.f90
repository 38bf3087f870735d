! The lanes beyond the edge of a tile do not compute 0/0, which `ieee_get_flag` and STOP would report.
!
! RUN: %same %s %trace | FileCheck %s --implicit-check-not=INVALID
!
! CHECK: nest optimized: {{.*}}register kernel
! CHECK: optimized version ran

module m
contains
  subroutine relative_distances(n, a, b, c)
    integer :: n
    real(8), intent(in) :: a(n,n), b(n,n)
    real(8), intent(out) :: c(n,n)
    real(8) :: s
    integer :: i, j, k
    do j = 1, n
      do i = 1, n
        s = 0
        do k = 1, n
          s = s + ((a(k,i) - b(k,j)) / b(k,j))**2
        end do
        c(i,j) = s
      end do
    end do
  end subroutine
end module
program main
  use m
  use ieee_exceptions
  logical :: raised
  integer, volatile :: n = 101
  real(8), allocatable :: a(:,:), b(:,:), c(:,:)
  allocate(a(n,n), b(n,n), c(n,n))
  call random_number(a); call random_number(b)
  a = a + 1; b = b + 1
  call relative_distances(n, a, b, c)
  call ieee_get_flag(ieee_invalid, raised)
  print *, sum(c), raised
  stop
end program
