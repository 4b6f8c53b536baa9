! The same as calls.c, through `use mpi_f08` if F08 is defined and else through `use mpi`.
program calls
#ifdef F08
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
#else
  use mpi
  implicit none
  integer :: requests(2)
#endif
  integer, parameter :: repetitions = 100000, calls_in(6) = [1, 1, 3, 3, 1, 1]
  integer, asynchronous :: sent(1) = 0, got(1)
  integer :: pattern, i, ierr
  logical :: found
  double precision :: start, finish

  call MPI_Init(ierr)
  do pattern = 1, 6
    call cpu_time(start)
    do i = 1, repetitions
      if (pattern == 1) call MPI_Comm_rank(MPI_COMM_WORLD, got(1), ierr)
      if (pattern == 2) call MPI_Allreduce(sent, got, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
      if (calls_in(pattern) == 3) call MPI_Irecv(got, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(1), ierr)
      if (pattern == 3) then
        call MPI_Send(sent, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, ierr)
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE, ierr)
      else if (pattern == 4) then
        call MPI_Isend(sent, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(2), ierr)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr)
      else if (pattern == 5) then
        call MPI_Sendrecv(sent, 1, MPI_INTEGER, 0, 0, got, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, &
                          MPI_STATUS_IGNORE, ierr)
      else if (pattern == 6) then
        call MPI_Iprobe(0, 0, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE, ierr)
      end if
    end do
    call cpu_time(finish)
    print '(f12.3)', (finish - start)*1d9/repetitions/calls_in(pattern)
  end do
  call MPI_Finalize(ierr)
end program
