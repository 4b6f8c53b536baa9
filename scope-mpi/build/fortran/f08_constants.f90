! Tells the hooks where `use mpi_f08` keeps its special constants, and how it numbers requests.
subroutine scope_mpi_learn_f08() bind(C)
  use mpi_f08
  use scope_mpi_call
  implicit none
  type(MPI_Request) :: requests(1)
  type(MPI_Status) :: statuses(1)
  integer :: first_of_any, first_of_some(1), completed
  ! The hooks read a status as the integers of the older bindings. This kind exists only if they fit.
  integer(merge(c_int, -1, storage_size(statuses) == MPI_STATUS_SIZE*storage_size(0))) :: nothing(1)

  ! The standard counts from 1, but MPICH 4.0 counts from 0 here.
  call PMPI_Irecv(nothing, 0, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_SELF, requests(1))
  call PMPI_Waitany(1, requests, first_of_any, statuses(1))
  call PMPI_Irecv(nothing, 0, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_SELF, requests(1))
  call PMPI_Waitsome(1, requests, completed, first_of_some, statuses)

  call scope_mpi_set_constants(binding_f08, MPI_IN_PLACE, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE, &
                               int(first_of_any, c_int), int(first_of_some(1), c_int))
end subroutine
