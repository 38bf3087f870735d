! A stencil over five components in each cell. A loop over cells goes into lanes.
!
! RUN: %same %s %force %trace %disable=scops | FileCheck %s

subroutine fluxes(nx, ny, nz, r, u)
  integer :: nx, ny, nz, i, j, k, m
  real(8) :: r(5, nx, ny, nz), u(5, nx, ny, nz), speed
  do k = 1, nz
    do j = 1, ny
      do i = 2, nx - 1
        speed = u(2, i, j, k) / (1 + u(1, i, j, k))
        do m = 1, 5
          r(m, i, j, k) = speed * (u(m, i + 1, j, k) - u(m, i - 1, j, k))
        end do
      end do
    end do
  end do
end subroutine

program main
  real(8) :: r(5, 37, 18, 17), u(5, 37, 18, 17)
  call random_init(.true., .true.)
  call random_number(u)
  r = 0
  ! CHECK: :{{[0-9]+}}:{{.*}} loop vectorized: {{.*}}inner loop
  ! CHECK: ferrite: fluxes{{.*}}: optimized version ran
  !dir$ noinline
  call fluxes(37, 18, 17, r, u)
  print '(5z17)', r
end program
