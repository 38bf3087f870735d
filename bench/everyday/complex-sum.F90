! A complex density matrix built from orbitals and occupations.
module density_module
  implicit none
contains
  subroutine density(psi, occ, rho)
    complex(8), intent(in) :: psi(:,:)
    real(8), intent(in) :: occ(:)
    complex(8), intent(out) :: rho(:,:)
    integer :: i, j
    do j = 1, size(psi, 1)
      do i = 1, size(psi, 1)
        rho(i,j) = sum(occ * psi(i,:) * conjg(psi(j,:)))
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use density_module
#include "driver.inc"
  complex(8), allocatable, save :: psi(:,:), rho(:,:)
  real(8), allocatable, save :: occ(:)
  integer :: n, m
  n = scaled(190)
  m = scaled(300)
  allocate(psi(n,m), rho(n,n), occ(m))
  call use_as_input(F64, psi, 16 * size(psi, kind=c_size_t))
  call use_as_input(F64, occ, 8 * size(occ, kind=c_size_t))
  call use_as_output(F64, rho, 16 * size(rho, kind=c_size_t))
  do while (next_run())
    call density(psi, occ, rho)
  end do
end subroutine
