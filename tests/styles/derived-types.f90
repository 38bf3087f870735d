! Bounds and allocatable arrays may be components of a derived type.
!
! RUN: %same %s -g %trace | FileCheck %s

module matrices
  type matrix
    integer :: rows, cols
    real(8), allocatable :: v(:, :)
  end type
contains
  subroutine multiply(c, a, b)
    type(matrix), intent(inout) :: c
    type(matrix), intent(in) :: a, b
    integer :: i, j, k
    ! CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
    do i = 1, a%rows
      do j = 1, b%cols
        do k = 1, a%cols
          c%v(i, j) = c%v(i, j) + a%v(i, k) * b%v(k, j)
        end do
      end do
    end do
  end subroutine

  type(matrix) function random_matrix(rows, cols) result(m)
    integer, intent(in) :: rows, cols
    m%rows = rows
    m%cols = cols
    allocate(m%v(rows, cols))
    call random_number(m%v)
  end function
end module

program main
  use matrices
  type(matrix) :: c
  call random_init(.true., .true.)
  c = random_matrix(67, 61)
  ! CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  !dir$ noinline
  call multiply(c, random_matrix(67, 71), random_matrix(71, 61))
  ! CHECK-NEXT: original ran; failed check: size
  !dir$ noinline
  call multiply(c, random_matrix(2, 2), random_matrix(2, 2))
  print '(z16)', c%v
end program
