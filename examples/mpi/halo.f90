! Diffusion on a ring, split over the ranks, with a halo exchange through `use mpi_f08`.
! It knows nothing of scope: preloading libscope_mpi.so is all it takes to trace it.
! The last rank owns three times as many cells as the others, so they wait for it.
program halo
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  implicit none

  integer, parameter :: steps = 20, share = 200000
  real(real64), parameter :: rate = 0.25_real64, pi = acos(-1.0_real64)
  real(real64), allocatable, asynchronous :: u(:)
  real(real64) :: angle, error
  integer :: rank, ranks, cells, step, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  cells = merge(3*share, share, rank == ranks - 1)

  ! A wave of 50 cells keeps its shape, and decays by a known factor in each step.
  angle = 2*pi/50
  allocate (u(0:cells + 1))
  u(1:cells) = [(sin(angle*i), i=1, cells)]
  do step = 1, steps
    call exchange()
    u(1:cells) = u(1:cells) + rate*(u(0:cells - 1) - 2*u(1:cells) + u(2:cells + 1))
  end do

  error = maxval([(abs(u(i) - sin(angle*i)*(1 - 2*rate*(1 - cos(angle)))**steps), i=1, cells)])
  call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
  if (rank == 0) print '(a, es8.1)', 'largest error: ', error
  call MPI_Finalize()
  if (error > 1e-9_real64) error stop 'the wave did not decay as it should'

contains

  subroutine exchange()
    type(MPI_Request) :: requests(4)
    integer :: left, right

    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)
    call MPI_Irecv(u(0), 1, MPI_DOUBLE_PRECISION, left, 1, MPI_COMM_WORLD, requests(1))
    call MPI_Irecv(u(cells + 1), 1, MPI_DOUBLE_PRECISION, right, 2, MPI_COMM_WORLD, requests(2))
    call MPI_Isend(u(cells), 1, MPI_DOUBLE_PRECISION, right, 1, MPI_COMM_WORLD, requests(3))
    call MPI_Isend(u(1), 1, MPI_DOUBLE_PRECISION, left, 2, MPI_COMM_WORLD, requests(4))
    call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE)
  end subroutine
end program
