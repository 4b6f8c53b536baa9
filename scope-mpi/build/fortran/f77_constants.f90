! Tells the hooks where mpif.h and `use mpi` keep their special constants.
subroutine scope_mpi_learn_f77() bind(C)
  use scope_mpi_call
  implicit none
  include 'mpif.h'

  call scope_mpi_set_constants(binding_f77, MPI_IN_PLACE, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE, &
                               1_c_int, 1_c_int)
end subroutine
