! An array of structures may end before the descriptor that a guarded store names. That is not read early.
!
! RUN: %same %s -O2

module grids
  implicit none
  type grid
    real(8), allocatable :: cells(:,:)
  end type
contains
  subroutine mark(levels, cost, n)
    type(grid), intent(inout) :: levels(*)
    integer, intent(in) :: n
    real(8), intent(in) :: cost(n,n)
    integer :: i, j
    levels(1)%cells(1,1) = 0
    do i = 1, n
      do j = 1, n
        levels(1)%cells(i,j) = levels(1)%cells(i,j) + cost(i,j)
        if (cost(i,j) < 0) levels(20000000)%cells(i,j) = 1
      end do
    end do
  end subroutine
end module

program main
  use grids
  type(grid) :: levels(1)
  real(8), allocatable :: cost(:,:)
  integer, volatile :: n = 512
  procedure(mark), pointer :: unknown
  unknown => mark
  allocate(cost(n,n), levels(1)%cells(n,n))
  cost = 2
  levels(1)%cells = 1
  call unknown(levels, cost, n)
  print *, sum(levels(1)%cells)
end program
