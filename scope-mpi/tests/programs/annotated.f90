! An annotated program whose session begins and ends where its argument says:
! `around` MPI_Init and MPI_Finalize, or `inside` them. Rank r reports r + 1 seconds a step.
! A second argument adds a frame at the end.
program annotated
  use mpi_f08
  use scope_profiler
  implicit none
  character(8) :: session
  integer :: rank, step, value = 0

  call get_command_argument(1, session)
  if (session == 'around') call sp_init('own')
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (session == 'inside') call sp_init('own')

  do step = 1, 2
    call sp_frame_begin(step)
    call sp_begin(sp_region('step'))
    call MPI_Bcast(value, 1, MPI_INTEGER, 0, MPI_COMM_WORLD)
    call sp_end(sp_region('step'))
    call sp_record_time('reported', rank + 1d0)
    if (rank == 1 .and. step == 2) call pause()
    call sp_frame_end()
  end do
  if (command_argument_count() == 2) then
    call sp_frame_begin(3)
    call sp_frame_end()
  end if

  if (session == 'inside') call sp_finalize()
  call MPI_Finalize()
  if (session == 'around') call sp_finalize()

contains

  subroutine pause()
    double precision :: start
    start = MPI_Wtime()
    do while (MPI_Wtime() < start + 0.1d0)
    end do
  end subroutine
end program
