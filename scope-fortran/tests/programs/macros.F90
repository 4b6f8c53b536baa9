! Regions marked with the macros. The test finds each line by its comment.
#include "scope_profiler.inc"

program macros
   use scope_profiler
   implicit none
   character(len=4) :: names(2) = ['odd ', 'even']
   integer :: session, i

   ! A cached handle must not outlive its session, in which the same names have other handles.
   do session = 1, 2
      call sp_init('t')
      if (session == 2) i = sp_region('shifts the handle of '//names(1))
      do i = 1, 3
         call solve(i == 1)
         call guarded(i == 1)
         SCOPE_BEGIN(names(2 - mod(i, 2)))
         SCOPE_END(names(2 - mod(i, 2)))
      end do
      SCOPE_BEGIN('solve') ! second begin
      if (session > 0) SCOPE_END('solve') ! second end
      call sp_finalize()
   end do

contains

   subroutine solve(early)
      logical, intent(in) :: early
      SCOPE_BEGIN('solve') ! first begin
      if (early) then
         SCOPE_END('solve')
         return
      end if
      SCOPE_END('solve') ! first end
   end subroutine solve

   subroutine guarded(early)
      logical, intent(in) :: early
      SCOPE_GUARD(guard)
      SCOPE_REGION(guard, 'guarded') ! guard
      if (early) return
   end subroutine guarded

end program macros
