! Passes requests from C to F08, from F08 to `use mpi`, and from there to C.
module older
  use mpi
  implicit none
  private
  public :: receive_in_older, wait_in_older
contains
  integer function receive_in_older(into, tag) result(request)
    integer, asynchronous :: into(1)
    integer :: tag, ierr
    call MPI_Irecv(into, 1, MPI_INTEGER, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, request, ierr)
  end function

  subroutine wait_in_older(request)
    integer :: request, ierr
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
  end subroutine
end module

program mixed
  use mpi_f08
  use older
  implicit none
  interface
    integer(c_int) function receive_in_c(into, tag) bind(C)
      use, intrinsic :: iso_c_binding, only: c_int
      integer(c_int), asynchronous :: into(1)
      integer(c_int), value :: tag
    end function
    subroutine wait_in_c(request) bind(C)
      use, intrinsic :: iso_c_binding, only: c_int
      integer(c_int), value :: request
    end subroutine
  end interface
  type(MPI_Request) :: requests(3)
  integer, asynchronous :: got(3)
  integer :: rank, tag

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  requests(1)%MPI_VAL = receive_in_c(got(1:1), 1)
  call MPI_Irecv(got(2:2), 1, MPI_INTEGER, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, requests(2))
  requests(3)%MPI_VAL = receive_in_older(got(3:3), 3)
  do tag = 1, 3
    call MPI_Send(tag, 1, MPI_INTEGER, 1 - rank, tag, MPI_COMM_WORLD)
  end do
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
  call wait_in_older(requests(2)%MPI_VAL)
  call wait_in_c(requests(3)%MPI_VAL)
  if (any(got /= [1, 2, 3])) error stop 1
  call MPI_Finalize()
end program
