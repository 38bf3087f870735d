! A stride that only a guarded store uses is read before the nest, if its descriptor is known to be there.
!
! RUN: %same %s %trace -O2 | FileCheck %s

module paths
  implicit none
contains
  subroutine shortest(cost, best, from)
    real(8), intent(in) :: cost(:,:)
    real(8), intent(inout) :: best(:,:)
    integer, intent(inout) :: from(:,:)
    integer :: i, j
    from(1,1) = 0
    ! CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized
    do i = 1, size(cost, 1)
      do j = 1, size(cost, 2)
        if (cost(i,j) < best(i,j)) then
          best(i,j) = cost(i,j)
          from(i,j) = j
        end if
      end do
    end do
  end subroutine

  subroutine optional_from(cost, best, from)
    real(8), intent(in) :: cost(:,:)
    real(8), intent(inout) :: best(:,:)
    integer, intent(inout), optional :: from(:,:)
    integer :: i, j
    ! CHECK-DAG: :[[@LINE+1]]:{{.*}} nest not optimized
    do i = 1, size(cost, 1)
      do j = 1, size(cost, 2)
        if (cost(i,j) > best(i,j)) from(i,j) = j
      end do
    end do
  end subroutine
end module

program main
  use paths
  real(8), allocatable :: cost(:,:), best(:,:)
  integer, allocatable :: from(:,:)
  integer, volatile :: n = 512
  procedure(shortest), pointer :: first
  procedure(optional_from), pointer :: second
  first => shortest
  second => optional_from
  allocate(cost(n,n), best(n,n), from(n,n))
  cost = reshape([(mod(7 * i, 13), i = 1, n * n)], [n, n])
  best = 6
  from = 0
  ! CHECK: ferrite: {{.*}}shortest:{{[0-9]+}}: optimized version ran
  call first(cost, best, from)
  best = 100
  call second(cost, best)
  print *, sum(from)
end program
