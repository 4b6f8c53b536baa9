! What Fortran code needs of c/call.h and c/lifecycle.c.
module scope_mpi_call
  use, intrinsic :: iso_c_binding, only: c_int
  implicit none

  integer(c_int), parameter :: binding_f77 = 1, binding_f08 = 2

  interface
    subroutine scope_mpi_set_constants(binding, in_place, status_ignore, statuses_ignore, &
                                       first_of_any, first_of_some) bind(C)
      import :: c_int
      integer(c_int), value :: binding, first_of_any, first_of_some
      ! Only their addresses matter. Their types and ranks differ from one MPI to the next.
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: in_place, status_ignore, statuses_ignore
      !DIR$ IGNORE_TKR in_place, status_ignore, statuses_ignore
      type(*), dimension(*) :: in_place, status_ignore, statuses_ignore
    end subroutine
  end interface
end module
