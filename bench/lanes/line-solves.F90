! ADI sweep: each z line builds its bands in scratch rows, then solves for three interleaved fields.
module adi
  use iso_fortran_env
  implicit none
contains
  subroutine sweep_z(n, wind, q)
    integer, intent(in) :: n
    real(real64), intent(in) :: wind(n, n, n)
    real(real64), intent(inout) :: q(3, n, n, n)
    real(real64) :: pivot
    integer :: i, j, k
#ifdef BY_HAND
    ! The scratch rows get a copy for each i, and the loop over i moves inside.
    real(real64) :: band(n, 3, n)
#define B(m, k) band(i, m, k)
#define EACH_LINE
#define END_LINE
#define LANES do i = 1, n;
#define END_LANES ; end do
#else
    real(real64) :: band(3, n)
#define B(m, k) band(m, k)
#define EACH_LINE do i = 1, n
#define END_LINE end do
#define LANES
#define END_LANES
#endif
    do j = 1, n
      EACH_LINE
      do k = 1, n
        LANES B(1, k) = -0.1_real64 - wind(i, j, k); B(3, k) = wind(i, j, k) - 0.1_real64
        B(2, k) = 1.2_real64 + abs(wind(i, j, k)) END_LANES
      end do
      do k = 1, n - 1
        LANES pivot = 1 / B(2, k)
        B(3, k) = B(3, k) * pivot
        q(:, i, j, k) = q(:, i, j, k) * pivot
        B(2, k + 1) = B(2, k + 1) - B(1, k + 1) * B(3, k)
        q(:, i, j, k + 1) = q(:, i, j, k + 1) - B(1, k + 1) * q(:, i, j, k) END_LANES
      end do
      LANES q(:, i, j, n) = q(:, i, j, n) / B(2, n) END_LANES
      do k = n - 1, 1, -1
        LANES q(:, i, j, k) = q(:, i, j, k) - B(3, k) * q(:, i, j, k + 1) END_LANES
      end do
      END_LINE
    end do
  end subroutine
end module

subroutine benchmark() bind(c)
  use adi
#include "driver.inc"
  real(real64), allocatable, save :: wind(:), q(:)
  integer :: n
  n = scaled(62)
  allocate(wind(n**3), q(3 * n**3))
  call use_as_input(F64, wind, sizeof(wind))
  wind = wind / 16
  call use_as_output(F64, q, sizeof(q))
  do while (next_run())
    !dir$ noinline
    call sweep_z(n, wind, q)
  end do
end subroutine
