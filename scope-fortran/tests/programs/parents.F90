! OpenMP's threads work for a call of the thread that forked them.
program parents
   use scope_profiler
   implicit none
   type(sp_parent) :: parent, unset

   call sp_init("profile")
   call sp_begin_name("solve")
   parent = sp_current_parent()
   !$omp parallel num_threads(3)
   call sp_adopt(parent)
   call sp_adopt(unset)
   call sp_release(unset)
   call sp_begin_name("rows")
   call sp_end_name("rows")
   call sp_release(parent)
   !$omp end parallel
   call sp_end_name("solve")
   call sp_finalize()
end program parents
