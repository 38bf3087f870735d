! driver.h for Fortran. Include it after a procedure's `use` statements.
  use iso_c_binding
  implicit none
  integer(c_int), parameter :: F64 = 0, F32 = 1, I32 = 2
  interface
    integer(c_int) function scaled(size) bind(c)
      import
      integer(c_int), value :: size
    end function
    subroutine use_as_input(element, data, bytes) bind(c)
      import
      integer(c_int), value :: element
      type(*) :: data(*)
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine use_as_output(element, data, bytes) bind(c)
      import
      integer(c_int), value :: element
      type(*) :: data(*)
      integer(c_size_t), value :: bytes
    end subroutine
    logical(c_bool) function next_run() bind(c)
      import
    end function
  end interface
