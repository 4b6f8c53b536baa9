! What Fortran code needs of c/call.h and c/hooks.h.
module scope_mpi_call
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_int, c_loc, c_ptr
  implicit none

  integer(c_int), parameter :: binding_f77 = 1, binding_f08 = 2

  interface
    type(c_ptr) function scope_mpi_enter(routine, binding, large) bind(C)
      import :: c_int, c_ptr
      integer(c_int), value :: routine, binding, large
    end function

    subroutine scope_mpi_leave(state) bind(C)
      import :: c_ptr
      type(c_ptr), value :: state
    end subroutine

    type(c_ptr) function scope_mpi_statuses(state, given, count) bind(C)
      import :: c_int, c_ptr
      type(c_ptr), value :: state, given
      integer(c_int), value :: count
    end function

    subroutine scope_mpi_set_constants(binding, in_place, status_ignore, statuses_ignore, &
                                       first_of_any, first_of_some) bind(C)
      import :: c_int
      integer(c_int), value :: binding, first_of_any, first_of_some
      ! Only their addresses matter. Their types and ranks differ from one MPI to the next.
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: in_place, status_ignore, statuses_ignore
      !DIR$ IGNORE_TKR in_place, status_ignore, statuses_ignore
      type(*), dimension(*) :: in_place, status_ignore, statuses_ignore
    end subroutine

    subroutine scope_mpi_on_initializing() bind(C)
    end subroutine

    subroutine scope_mpi_on_finalizing_if_nested() bind(C)
    end subroutine

    subroutine scope_mpi_on_aborting() bind(C)
    end subroutine
  end interface
end module
