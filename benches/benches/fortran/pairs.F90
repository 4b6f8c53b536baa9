! Prints the nanoseconds that one begin/end pair takes, over a batch in a new session.
#include "scope_profiler.inc"

program pairs
   use, intrinsic :: iso_fortran_env, only: int64, real64
   use scope_profiler
   implicit none
   character(len=16) :: form, argument
   integer(int64) :: start, elapsed
   integer :: count, id, i, status

   call get_command_argument(1, form)
   call get_command_argument(2, argument)
   read (argument, *) count
   if (form /= 'inactive') call sp_init('pairs')
   id = sp_region('solve/sweep')

   start = sp_now_ns()
   select case (form)
   case ('handle', 'inactive')
      do i = 1, count
         call sp_begin(id)
         call sp_end(id)
      end do
   case ('stat')
      do i = 1, count
         call sp_begin(id, stat=status)
         call sp_end(id, stat=status)
      end do
   case ('name')
      do i = 1, count
         call sp_begin_name('solve/sweep')
         call sp_end_name('solve/sweep')
      end do
#ifdef BRIDGED
   case ('macro')
      do i = 1, count
         SCOPE_BEGIN('solve/sweep')
         SCOPE_END('solve/sweep')
      end do
   case ('guard')
      do i = 1, count
         block
            type(sp_scope) :: guard
            call guard%begin(id)
         end block
      end do
#endif
   end select
   elapsed = sp_now_ns() - start

   if (form /= 'inactive') then
      if (sp_num_calls(id) /= count) error stop 'calls were not recorded'
      call sp_reset()
      call sp_finalize()
   end if
   print '(f12.3)', real(elapsed, real64)/count
end program pairs
