! What MPI 4 added, on 2 ranks: large counts, MPI_Isendrecv and persistent collectives.
program version4
  use mpi_f08
  implicit none
  integer(MPI_COUNT_KIND), parameter :: three = 3, counts(2) = [1, 2]
  integer(MPI_ADDRESS_KIND), parameter :: places(2) = [0, 1]
  type(MPI_Request) :: request
  integer, asynchronous :: sent(6), got(6)
  integer :: rank, other, round

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  other = 1 - rank
  sent = [1, 2, 3, 4, 5, 6]

  call MPI_Irecv(got, three, MPI_INTEGER, other, 1, MPI_COMM_WORLD, request)
  call MPI_Send(sent(1:6:2), three, MPI_INTEGER, other, 1, MPI_COMM_WORLD)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  if (any(got(1:3) /= [1, 3, 5])) error stop 1

  call MPI_Isendrecv(sent, 2, MPI_INTEGER, other, 2, got, 2, MPI_INTEGER, other, 2, &
                     MPI_COMM_WORLD, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)

  call MPI_Scatterv(sent, counts, places, MPI_INTEGER, got, counts(rank + 1), MPI_INTEGER, 0, &
                    MPI_COMM_WORLD)

  call MPI_Allreduce_init(sent, got, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, request)
  do round = 1, 2
    call MPI_Start(request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
  end do
  if (got(1) /= 2) error stop 2
  call MPI_Request_free(request)
  call MPI_Finalize()
end program
