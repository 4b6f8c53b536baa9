! Sums a series ten times. It uses only what the standalone module has too.
program series
   use, intrinsic :: iso_fortran_env, only: real64
   use scope_profiler
   implicit none
   integer :: run, summing, step, i
   real(real64) :: total

   call sp_init("series")
   run = sp_region("run")
   summing = sp_region("sum")

   call sp_begin(run)
   do step = 1, 10
      call sp_begin(summing)
      total = 0
      do i = 1, 100000
         total = total + 1/real(i, real64)**2
      end do
      call sp_end(summing)
   end do
   call sp_end(run)

   print '(f6.4)', sqrt(6*total)
   call sp_finalize()
end program series
