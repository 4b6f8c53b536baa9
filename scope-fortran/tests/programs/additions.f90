! What the bridged module does beyond scope-profiler's. Runs the case its argument names.
program additions
   !$ use omp_lib, only: omp_get_thread_num
   use support
   implicit none
   character(len=*), parameter :: E_ACUTE = char(195)//char(169), EURO = char(226)//char(130)//char(172)
   integer :: a, b, i, statuses(0:3)

   select case (chosen_case())
   case ('openmp_threads_record_every_call')
      a = start()
      !$omp parallel num_threads(4) private(i, b)
      b = sp_region('registered by all at once')
      do i = 1, 5000
         call sp_begin(a)
         call sp_begin_name('by name')
         call sp_begin(b)
         call sp_end(b)
         call sp_end_name('by name')
         call sp_end(a)
         if (mod(i, 2000) == 0) call sp_flush()
      end do
      !$omp end parallel
      call expect(sp_num_calls(a) == 20000, 'the entries of all threads')
      call sp_finalize()
      call expect(saved_calls('a') == 20000, 'the calls by handle')
      call expect(saved_calls('by name') == 20000, 'the calls by name')
      call expect(saved_calls('registered by all at once') == 20000, 'one region for all')

   case ('each_thread_has_its_own_depth_and_its_own_open_calls')
      a = start()
      call sp_begin(a)
      !$omp parallel num_threads(4) private(i)
      if (thread() > 0) then
         call sp_end(a, statuses(thread()))
         do i = 1, SP_MAX_DEPTH
            call sp_begin(a)
         end do
      end if
      !$omp barrier
      if (thread() > 0) then
         do i = 1, SP_MAX_DEPTH
            call sp_end(a)
         end do
      end if
      !$omp end parallel
      call sp_end(a)
      call expect(all(statuses(1:) == SP_ERR_UNMATCHED_END), 'no thread to end the call of another')
      call sp_finalize()
      call expect(saved_calls('a') == 3*64 + 1, 'every call')

   case ('a_call_open_on_another_thread_blocks_reset')
      a = start()
      call record(a, 1)
      !$omp parallel num_threads(2)
      if (thread() == 1) call sp_begin(a)
      !$omp end parallel
      call sp_reset(code, text)
      call expect_status(SP_ERR_OPEN_SCOPES, 'reset')
      call sp_finalize(code, text)
      call expect_status(SP_ERR_OPEN_SCOPES, 'finalize')

   case ('a_name_is_cut_at_a_whole_character')
      a = start()
      call record(sp_region(repeat('n', 126)//EURO), 1)
      call record(sp_region(repeat('n', 126)//E_ACUTE//'x'), 2)
      call sp_finalize()
      call expect(saved_calls(repeat('n', 126)) == 1, 'no part of a character')
      call expect(saved_calls(repeat('n', 126)//E_ACUTE) == 2, 'a character that just fits')

   case ('latin_1_is_saved_as_utf_8')
      a = start()
      call record(sp_region('caf'//char(233)), 1)
      call record(sp_region('caf'//char(232)), 2)
      call record(sp_region(repeat(char(233), 100)), 3)
      call sp_finalize()
      call expect(saved_calls('caf'//E_ACUTE) == 1, 'a readable name, apart from a similar one')
      call expect(saved_calls(repeat(E_ACUTE, 64)) == 3, 'no more than 128 bytes')

   case ('messages_name_the_region_as_plain_text')
      a = start()
      call record(a, 1)
      call sp_end(sp_region('red'//char(27)//'[31m'//char(0)//char(10)//'tail'), code, text)
      call expect(index(text, 'red') > 0 .and. index(text, 'tail') > 0, 'the name in: '//trim(text))
      call expect(scan(text, char(27)//char(10)) == 0, 'no control character')
      call sp_begin_name('left open')
      call sp_reset(code, text)
      call expect(index(text, 'left open') > 0, 'the name in: '//trim(text))
      call sp_finalize(code, text)
      call expect(index(text, 'left open') > 0, 'the name in: '//trim(text))

   case ('registering_without_memory_fails_and_works_later')
      a = start()
      call limit_memory(2**21)
      do i = 1, 2**24
         b = sp_region(transfer(i, '1234')//repeat('n', 100), repeat('f', 9000), 1, stat=code, errmsg=text)
         if (code /= SP_OK) exit
      end do
      call lift_memory_limit()
      call expect_status(SP_ERR_NO_MEMORY, 'a region past the limit')
      call expect(b == 0, 'no handle')
      call record(sp_region('later'), 1)
      call sp_finalize()
      call expect(saved_calls('later') == 1, 'a later region')

   case ('a_flush_without_memory_can_be_retried')
      a = start()
      call limit_memory(2**21)
      do i = 1, 2**24
         call sp_begin(a, code, text)
         call sp_end(a)
         if (code /= SP_OK) exit
      end do
      call sp_flush(code, text)
      call lift_memory_limit()
      call expect(code == SP_OK .or. code == SP_ERR_NO_MEMORY, 'a snapshot or a refusal: '//trim(text))
      call sp_finalize(code, text)
      call expect_status(SP_OK, 'the retry')
      call expect(saved_calls('a') == i - 1, 'every accepted call')

   case ('a_guard_ends_its_call_on_any_return')
      a = start()
      do i = 1, 4
         call leave_by_way(i)
         call expect(completed(a) == i, 'the call ended')
      end do
      call sp_finalize()

   case ('a_guard_can_be_ended_begun_again_and_copied')
      a = start()
      block
         type(sp_scope) :: guard, copy, unused
         call guard%begin(a)
         call guard%end()
         call guard%end()
         call expect(completed(a) == 1, 'an early end')
         call guard%begin('a')
         call guard%begin('b')
         call expect(completed(a) == 2, 'the call before ended')
         copy = guard
      end block
      call sp_finalize()
      call expect(saved_calls('b') == 1, 'one end for a guard and its copy')

   case ('a_guard_never_ends_a_call_of_a_later_session')
      a = start()
      block
         type(sp_scope) :: guard
         call guard%begin(a)
         a = start()
         call sp_begin(a)
      end block
      call expect(completed(a) == 0, 'the new call still open')
      call sp_end(a)
      call sp_finalize()

   case ('switched off')
      call sp_init('t', stat=code, errmsg=text)
      call expect_status(SP_OK, 'init')
      a = sp_region('a', stat=code, errmsg=text)
      call expect_status(SP_OK, 'region')
      call expect(a == 1, 'a handle')
      call sp_begin(a, code, text)
      call expect_status(SP_OK, 'begin')
      call sp_end_name('a', code, text)
      call expect_status(SP_OK, 'end')
      call sp_frame_begin(1, code, text)
      call expect_status(SP_OK, 'frame')
      call sp_flush(code, text)
      call expect_status(SP_OK, 'flush')
      call sp_reset(code, text)
      call expect_status(SP_OK, 'reset')
      call expect(.not. sp_is_active(), 'no recording')
      call expect(completed(a) == 0, 'no calls')
      call sp_finalize(code, text)
      call expect_status(SP_OK, 'finalize')
      call sp_flush(code, text)
      call expect_status(SP_ERR_INACTIVE, 'flush after finalize')

   case ('past the memory limit')
      a = start()
      do i = 1, 100000
         call sp_begin(a)
         call sp_begin(a)
         call sp_end(a)
         call sp_end(a)
      end do
      call sp_finalize()

   case ('one call')
      call record(start(), 1)
      call sp_finalize()

   case ('given rank')
      call sp_init('t', rank=123456)
      call record(sp_region('a'), 1)
      call sp_finalize()

   case ('end', 'stop', 'error stop', 'flush then stop')
      a = start()
      call record(a, 2)
      if (chosen_case() == 'flush then stop') call sp_flush()
      call record(a, 1)
      call sp_begin_name('open')
      if (chosen_case() == 'error stop') error stop 3
      if (chosen_case() /= 'end') stop

   case default
      call expect(.false., 'a known case')
   end select

contains

   !> Also compiles without OpenMP, for the cases that need none.
   integer function thread()
      thread = 0
      !$ thread = omp_get_thread_num()
   end function thread

   subroutine leave_by_way(way)
      integer, intent(in) :: way
      type(sp_scope) :: guard
      call guard%begin('a')
      call expect(completed(a) == way - 1, 'the call open')
      if (way == 1) return
      do
         if (way == 2) return
         if (way == 3) exit
         if (way == 4) return
      end do
   end subroutine leave_by_way

end program additions
