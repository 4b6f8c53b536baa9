! Two frames that use every frame procedure. The argument says what else to do.
program frames
   use, intrinsic :: iso_fortran_env, only: real32, real64
   use support
   implicit none
   character(len=12), parameter :: NAMES(3) = [character(len=12) :: 'residual', 'left out', 'step']
   integer :: unit

   call sp_frame_begin(1, code, text)
   call expect_status(SP_ERR_INACTIVE, 'a frame before init')
   call sp_print_report(stat=code, errmsg=text)
   call expect_status(SP_ERR_INACTIVE, 'a table before init')

   call sp_init('t')
   if (chosen_case() == 'declared') then
      call sp_declare_scalars(NAMES(::2))
      call sp_declare_paths(['never/timed  '], with_defaults=.false.)
   else if (chosen_case() == 'no scalars') then
      call sp_declare_scalars(NAMES(:0))
      call sp_declare_paths(['never/timed'])
   end if

   call sp_frame_begin(7, code, text)
   call expect_status(SP_OK, 'a frame')
   call record(sp_region('solve/sweep'), 3)
   call sp_frame_set('residual  ', 0.5_real64)
   call sp_frame_set('single', 0.25_real32)
   call sp_frame_set('iterations', 12_int32)
   call sp_frame_set('cells', 2_int64**40)
   call sp_frame_set_heap(1_int32, 2_int32)
   call sp_frame_set_heap(100_int32, 200_int64)
   call sp_frame_set_elapsed('so far')
   call sp_record_time('added', 1.0_real64)
   call sp_record_time('added', 0.5_real32)
   call sp_frame_end()

   call sp_frame_begin(2_int64**33)
   call sp_frame_set_heap(1_int64, 2_int64)
   call sp_frame_set_heap(2_int64**35, 0_int32)
   call sp_assign_time('overwritten', 9.0_real32)
   call sp_assign_time('overwritten', 2.5_real64)
   call sp_frame_end(code, text)
   call expect_status(SP_OK, 'the end of a frame')

   select case (chosen_case())
   case ('table')
      print '(a)', 'before'
      call sp_print_report()
      print '(a)', 'after'
   case ('options')
      open (newunit=unit, file='table.txt')
      call sp_print_report(title='Two steps', ascii=.true., sort_by_time=.false., exclusive=.false., &
                           denominator='iterations', unit=unit)
      close (unit)
      open (newunit=unit, file='table.txt', action='read')
      call sp_print_report(unit=unit, stat=code, errmsg=text)
      call expect_status(SP_ERR_IO, 'a unit that cannot be written')
   end select
   call sp_finalize()
   if (chosen_case() == 'late table') call sp_print_report()
end program frames
