! What the programs of fuzz/offload_fortran share.
#if PART == 1
module support
  interface
    ! See unknown.h.
    integer(8) function tick() bind(c)
    end function
    integer(8) function borrow(bytes, count) bind(c)
      integer :: bytes(*)
      integer(8), value :: count
    end function
    subroutine set_info_flag(flag) bind(c, name="__tgt_set_info_flag")
      integer, value :: flag
    end subroutine
  end interface
contains
  subroutine fill(array, seed)
    integer :: array(:), seed
    do i = 1, size(array)
      array(i) = mod(i * 37 + seed * 101, 1021)
    end do
  end subroutine

  subroutine show(array)
    integer :: array(:)
    integer(8) :: hash
    hash = 0
    do i = 1, size(array)
      hash = mod(hash * 31 + array(i), 1000000007_8)
    end do
    print *, hash
  end subroutine

  ! Calls a case's subroutine, and prints its arguments.
  subroutine try(run, n, trips)
    interface
      subroutine run(x, y, n, trips)
        integer :: x(:), y(:), n, trips
      end subroutine
    end interface
    integer :: n, trips
    integer, allocatable :: x(:), y(:)
    allocate(x(n), y(n))
    call fill(x, 8); call fill(y, 9)
    call run(x, y, n, trips)
    call show(x); call show(y)
    write(0, '(a)') 'call ended'
    flush(6); flush(0)
  end subroutine
end module
#endif
