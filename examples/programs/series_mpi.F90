! Sums a series across the ranks. MPI's calls appear in the profile by themselves.
#include "scope_profiler.inc"

program series_mpi
   use, intrinsic :: iso_fortran_env, only: real64
   use mpi_f08
   use scope_profiler
   implicit none
   integer :: rank, ranks, i
   real(real64) :: total

   call MPI_Init()
   call MPI_Comm_rank(MPI_COMM_WORLD, rank)
   call MPI_Comm_size(MPI_COMM_WORLD, ranks)
   call sp_init("series", rank=rank)

   SCOPE_BEGIN("sum")
   total = 0
   do i = 1 + rank, 100000, ranks
      total = total + 1/real(i, real64)**2
   end do
   call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD)
   SCOPE_END("sum")

   if (rank == 0) print '(f6.4)', sqrt(6*total)
   call sp_finalize()
   call MPI_Finalize()
end program series_mpi
