! Hands the module numbers that trap when they are converted or compared.
program traps
   use, intrinsic :: iso_fortran_env, only: int32, int64, real32
   use scope_profiler
   implicit none
   integer(int32), volatile :: subnormal = ibset(3_int32, 31), signalling = int(z'7f800001', int32)

   call sp_init('t')
   call sp_frame_begin(1)
   call sp_frame_set('subnormal', transfer(subnormal, 0.0_real32))
   call sp_frame_set('signalling', transfer(signalling, 0.0_real32))
   call sp_frame_set('long', huge(0_int64))
   call sp_record_time('subnormal', transfer(subnormal, 0.0_real32))
   call sp_assign_time('signalling', transfer(signalling, 0.0_real32))
   call sp_frame_end()
   call sp_print_report()
   call sp_finalize()
   ! This names every flag that is raised.
   stop
end program traps
