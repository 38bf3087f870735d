! flang carries a complex sum in a struct. Each part becomes an accumulator of its own, also where
! one needs the old value of the other.
!
! RUN: %same %s -g %trace | FileCheck %s
! RUN: %same %s -g %force

module orbitals
contains
  subroutine density(rho, psi)
    complex(8), intent(out) :: rho(:, :)
    complex(8), intent(in) :: psi(:, :)
    integer :: i, j
    ! CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
    do j = 1, size(psi, 1)
      do i = 1, size(psi, 1)
        rho(i, j) = sum(psi(i, :) * conjg(psi(j, :)))
      end do
    end do
  end subroutine

  subroutine phases(rho, psi)
    complex(8), intent(out) :: rho(:, :)
    complex(8), intent(in) :: psi(:, :)
    integer :: i, j
    do j = 1, size(psi, 1)
      do i = 1, size(psi, 1)
        rho(i, j) = product(psi(i, :) + psi(j, :))
      end do
    end do
  end subroutine
end module

program main
  use orbitals
  real(8) :: re(106, 59), im(106, 59)
  complex(8) :: psi(106, 59), rho(53, 53)
  call random_init(.true., .true.)
  call random_number(re)
  call random_number(im)
  psi = cmplx(re, im, 8)
  ! CHECK: ferrite: {{.*}}density{{.*}}: optimized version ran
  !dir$ noinline
  call density(rho, psi(1:53, :))
  print '(z16)', rho
  ! CHECK-NEXT: original ran; failed check: contiguity
  !dir$ noinline
  call density(rho, psi(1:106:2, :))
  print '(z16)', rho
  !dir$ noinline
  call phases(rho, psi(1:53, :))
  print '(z16)', rho
end program
