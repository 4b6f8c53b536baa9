! Rank 0 takes four messages that are too long, each in another way, and then one that fits.
program truncated
  use mpi_f08
  implicit none
  integer, asynchronous :: data(2) = 0
  integer :: rank, i, code
  type(MPI_Request) :: requests(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
  if (rank == 0) then
    call MPI_Recv(data, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, code)
    do i = 1, 3
      requests(1) = MPI_REQUEST_NULL
      call MPI_Irecv(data, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, requests(2))
      if (i == 1) call MPI_Wait(requests(2), MPI_STATUS_IGNORE, code)
      if (i == 2) call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, code)
      if (i == 3) call MPI_Waitany(2, requests, rank, MPI_STATUS_IGNORE, code)
      if (code == MPI_SUCCESS) error stop "the message was not cut"
    end do
    call MPI_Recv(data, 2, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  else
    do i = 1, 5
      call MPI_Send(data, 2, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
    end do
  end if
  call MPI_Finalize()
end program
