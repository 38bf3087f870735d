! The Viterbi score recurrence with back pointers.
module viterbi_module
  implicit none
contains
  subroutine viterbi(trans, emit, score, back)
    real(8), intent(in) :: trans(:,:), emit(:,:)
    real(8), intent(out) :: score(:,:)
    integer, intent(out) :: back(:,:)
    integer :: t, i, j
    real(8) :: best, cand
    score(:,1) = emit(:,1)
    back(:,1) = 0
    do t = 2, size(emit, 2)
      do j = 1, size(emit, 1)
        best = -huge(best)
        do i = 1, size(emit, 1)
          cand = score(i,t-1) + trans(i,j)
          if (cand > best) then
            best = cand
            back(j,t) = i
          end if
        end do
        score(j,t) = best + emit(j,t)
      end do
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use viterbi_module
#include "driver.inc"
  real(8), allocatable, save :: tr(:,:), em(:,:), sc(:,:)
  integer, allocatable, save :: bp(:,:)
  integer :: n, nt
  n = scaled(300)
  nt = scaled(1200)
  allocate(tr(n,n), em(n,nt), sc(n,nt), bp(n,nt))
  call use_as_input(F64, tr, 8 * size(tr, kind=c_size_t))
  call use_as_input(F64, em, 8 * size(em, kind=c_size_t))
  call use_as_output(F64, sc, 8 * size(sc, kind=c_size_t))
  call use_as_output(I32, bp, 4 * size(bp, kind=c_size_t))
  do while (next_run())
    call viterbi(tr, em, sc, bp)
  end do
end subroutine
