! LLVM rounds the complex update in two ways, so it stays as it was. So does the nest in the other
! branch, whose guard could change how the first is vectorized. Another procedure's is optimized.
!
! RUN: %same %s | FileCheck %s
! CHECK-DAG: :24:{{.*}} not optimized: LLVM rounds a multiply-add in more than one way (line 18)
! CHECK-DAG: :34:{{.*}} loop {{nest optimized|vectorized}}

subroutine update(is_plain, n, weight, a, c, x)
  logical :: is_plain
  real(8) :: weight, x(n, n)
  complex(8) :: a(n, n), c(n, n), factor
  if (is_plain) then
    do j = 1, n
      do l = 1, n
        if (a(j, l) == 0) cycle
        factor = weight * conjg(a(j, l))
        do i = 1, j - 1
          c(i, j) = c(i, j) + factor * a(i, l)
        end do
        c(j, j) = real(c(j, j), 8) + real(factor * a(j, l), 8)
      end do
    end do
  else
    do i = 1, n
      do j = 1, n
        x(i, j) = weight * x(i, j) + 1
      end do
    end do
  end if
end

subroutine apart(n, weight, x)
  real(8) :: weight, x(n, n)
  do i = 1, n
    do j = 1, n
      x(i, j) = weight * x(i, j) + 1
    end do
  end do
end

program main
  complex(8) :: a(40, 40), c(40, 40)
  real(8) :: x(40, 40) = 1
  logical, volatile :: is_plain
  a = reshape([(cmplx(sin(1d0 * k), cos(3d0 * k), 8), k = 1, size(a))], shape(a))
  c = transpose(a)
  do k = 1, 2
    is_plain = k == 1
    !dir$ noinline
    call update((is_plain), 40, 1.25d0, a, c, x)
  end do
  !dir$ noinline
  call apart(40, 1.25d0, x)
  print *, iparity(transfer(c, [0_8])), sum(x)
end
