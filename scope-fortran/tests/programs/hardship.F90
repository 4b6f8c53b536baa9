! Calls made at the worst of times, which neither of our modules may answer with a crash or a hang.
module hardship
   use, intrinsic :: iso_c_binding
   use support
   implicit none

   integer(c_int), parameter :: SIGALRM = 14
   integer :: a
   logical, volatile :: is_armed = .false., is_in_flush = .false.
   type(c_ptr) :: last_block = c_null_ptr

   interface
      type(c_funptr) function set_handler(number, handler) bind(c, name='signal')
         import
         integer(c_int), value :: number
         type(c_funptr), value :: handler
      end function
      integer(c_int) function at_exit(handler) bind(c, name='atexit')
         import
         type(c_funptr), value :: handler
      end function
      integer(c_int) function raise(number) bind(c)
         import
         integer(c_int), value :: number
      end function
      integer(c_int) function renameat(from_directory, from, to_directory, to) bind(c)
         import
         integer(c_int), value :: from_directory, to_directory
         type(c_ptr), value :: from, to
      end function
      type(c_ptr) function take(bytes) bind(c, name='malloc')
         import
         integer(c_size_t), value :: bytes
      end function
      subroutine give_back(block) bind(c, name='free')
         import
         type(c_ptr), value :: block
      end subroutine
      subroutine leave(status) bind(c, name='_exit')
         import
         integer(c_int), value :: status
      end subroutine
   end interface

contains

   !> What a job does at its time limit. The exit status is that of the finalize.
   subroutine on_alarm() bind(c)
      call expect(.not. is_in_flush, 'the signal to wait')
      call sp_finalize(code, text)
      call expect(saved_calls('a') == 3, 'every call')
      call leave(code)
   end subroutine on_alarm

   subroutine interrupt_the_flush()
      if (.not. is_armed) return
      is_armed = .false.
      is_in_flush = .true.
      call expect(raise(SIGALRM) == 0, 'a signal')
      is_in_flush = .false.
   end subroutine interrupt_the_flush

   !> In place of the C library's two. Each module calls one of them as it saves.
   integer(c_int) function fdatasync() bind(c)
      call interrupt_the_flush()
      fdatasync = 0
   end function fdatasync

   integer(c_int) function rename_file(from, to) bind(c, name='rename')
      type(c_ptr), value :: from, to
      integer(c_int), parameter :: AT_FDCWD = -100
      call interrupt_the_flush()
      rename_file = renameat(AT_FDCWD, from, AT_FDCWD, to)
   end function rename_file

   !> Each block holds the address of the one before.
   subroutine use_up_the_heap() bind(c)
      type(c_ptr) :: block
      type(c_ptr), pointer :: link
      integer :: bytes
      call limit_memory(0)
      do bytes = 2048, 8, -8
         do
            block = take(int(bytes, c_size_t))
            if (.not. c_associated(block)) exit
            call c_f_pointer(block, link)
            link = last_block
            last_block = block
         end do
      end do
   end subroutine use_up_the_heap

   subroutine free_the_heap()
      type(c_ptr) :: block
      type(c_ptr), pointer :: link
      do while (c_associated(last_block))
         block = last_block
         call c_f_pointer(block, link)
         last_block = link
         call give_back(block)
      end do
      call lift_memory_limit()
   end subroutine free_the_heap
end module hardship

program main
   use hardship
   implicit none
   type(sp_region_stats) :: stats
   type(c_funptr) :: previous
   integer :: i, codes(7)

   a = 1
   if (chosen_case() == 'first call with no heap') then
      call sp_init('t')
   else
      call record(start(), 3)
   end if

   select case (chosen_case())
   case ('signal')
      previous = set_handler(SIGALRM, c_funloc(on_alarm))
      is_armed = .true.
      call sp_flush()
      call expect(.false., 'the handler to end the program')

   case ('no heap')
      codes = SP_ERR_NO_MEMORY
      call sp_begin(a)
      call use_up_the_heap()
      call sp_flush(codes(1), text)
      call sp_finalize(codes(2), text)
      call sp_reset(codes(3), text)
      call sp_init('u', stat=codes(4), errmsg=text)
      i = sp_region('new', 'new.f90', 1, codes(5), text)
#ifdef BRIDGED
      call sp_print_report(title='title', stat=codes(6))
      call sp_get_region_stats(a, stats, codes(7))
#endif
      call free_the_heap()
      if (codes(3) == SP_ERR_OPEN_SCOPES) codes(3) = SP_ERR_NO_MEMORY
      call expect(all(codes == SP_ERR_NO_MEMORY), 'refusals')
      call sp_end(a)
      call sp_finalize()
      call expect(saved_calls('a') == 4, 'every call')

   case ('first call with no heap')
      call use_up_the_heap()
      call sp_begin_name('a', codes(1), text)
      call sp_end_name('a')
      call free_the_heap()
      call expect(codes(1) == SP_ERR_NO_MEMORY, 'a refusal')
      call record(sp_region('a'), 1)
      call sp_finalize()
      call expect(saved_calls('a') == 1, 'a later call')

   case ('control characters')
      call sp_end_name('red'//char(27)//'[31m'//char(10)//'tail', code, text)
      call expect(index(text, 'red') > 0 .and. index(text, 'tail') > 0, 'the name in: '//trim(text))
      call expect(scan(text, char(27)//char(10)) == 0, 'no control character')

   case ('exit with no heap')
      ! Any sooner, and what the thread frees as it ends would be enough to work in.
      i = at_exit(c_funloc(use_up_the_heap))
      stop 5
   end select
end program main
