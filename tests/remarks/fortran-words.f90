! Remarks have Fortran's names, and blame no directive that the source lacks.
!
! RUN: rm -rf %t && mkdir %t
! RUN: flang -fpass-plugin=%plugin -O3 -Rpass=ferrite -Rpass-missed=ferrite -module-dir %t -c %s \
! RUN:   -o %t/out.o 2>&1 | sort -t: -k2n | FileCheck %s --implicit-check-not=pragma --implicit-check-not=_Q

module fields
  real(8) :: table(1000, 1000)
  integer :: next(1000, 1000)
contains
  subroutine prints(n)
    ! CHECK: :[[@LINE+1]]:{{.*}} calls Fortran's input or output
    do j = 1, n
      do i = 1, n
        print *, table(i,j)
      end do
    end do
  end subroutine

  subroutine calls(n)
    ! CHECK: :[[@LINE+1]]:{{.*}} calls 'outside', whose
    do j = 1, n
      do i = 1, n
        call outside(table(i,j))
      end do
    end do
  end subroutine

  subroutine scatters(n)
    ! CHECK: :[[@LINE+1]]:{{.*}} 'table'
    do j = 1, n
      do i = 1, n
        table(next(i,j), j) = table(next(j,i), i)
      end do
    end do
  end subroutine

  ! flang marks the loop that copies the section as one not to vectorize.
  subroutine passes_rows(a)
    real(8) :: a(:,:,:)
    do j = 1, size(a, 1)
      call outside(a(j,:,:))
    end do
  end subroutine
end module
