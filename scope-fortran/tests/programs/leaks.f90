!> Calls `work` as often as the first argument says, which returns early in one of every few calls.
!> With a second argument of 0 it recurses to that depth instead, and leaks nothing.
program leaks
   use scope_profiler
   implicit none
   integer :: id, leaf, i, calls, every
   character(len=16) :: word

   call get_command_argument(1, word)
   read (word, *) calls
   call get_command_argument(2, word)
   read (word, *) every
   call sp_init('t')
   id = sp_region('work', 'solver.f90', 120)
   leaf = sp_region('leaf')
   if (every == 0) then
      call descend(calls)
   else
      do i = 1, calls
         call work(mod(i, every) == 0)
      end do
   end if
   call sp_finalize()

contains

   subroutine work(is_done_early)
      logical, intent(in) :: is_done_early
      call sp_begin(id)
      if (is_done_early) return
      call sp_begin(leaf)
      call sp_end(leaf)
      call sp_end(id)
   end subroutine work

   recursive subroutine descend(levels)
      integer, intent(in) :: levels
      call sp_begin(id)
      if (levels > 1) then
         call descend(1)
         call descend(levels - 1)
      end if
      call sp_end(id)
   end subroutine descend
end program leaks
