! Has no annotation, but for the guards that its argument asks for.
#include "scope_profiler.inc"

module guarded
   use scope_profiler
   implicit none
contains
   subroutine by_itself(early)
      logical, intent(in) :: early
      SCOPE_PROCEDURE()
      if (early) return
      call by_name()
   end subroutine by_itself

   subroutine by_name()
      SCOPE_PROCEDURE_AS('named')
   end subroutine by_name
end module guarded

program survey
   use guarded
   use halves
   use shapes
   implicit none
   type(counter) :: tally
   character(len=8) :: mode
   integer :: i, total, stat
   real :: x
   external :: start, resume

   call get_command_argument(1, mode)
   if (mode == 'guards') then
      call sp_init('profile')
      call by_itself(.true.)
      call by_itself(.false.)
      call sp_print_report()
      call sp_finalize(stat)
      if (stat /= SP_OK) error stop 'the instrumented main program counts as an open call'
      stop
   end if

   call start(total)
   do i = 1, 3
      call resume(total)
      call tally%bump()
   end do
   call twice(total)
   call left(total)
   call right(total)
   x = sum(cube([1.0, 2.0, 3.0, 4.0])) + sum_in_parallel()
   if (mode == 'tiny') then
      do i = 1, 300000
         x = x + square(1.0/i)
      end do
   end if
   if (mode == 'steps') then
      do i = 1, 20
         call step(merge(250000, 10, i == 1))
      end do
   end if
   print '(3i6, z9)', total, tally%count, depth(200), x
   stop
contains
   subroutine step(calls)
      integer, intent(in) :: calls
      integer :: j
      do j = 1, calls
         x = x + square(1.0/j)
      end do
   end subroutine step
end program survey
