! Statuses, messages, and what is left after a failure.
logical function error_cases(name) result(known)
   use support
   implicit none
   character(len=*), intent(in) :: name
   type(sp_region_stats) :: stats
   type(saved_region) :: region
   character(len=12) :: short
   integer(int64) :: before
   integer :: a, b, i

   known = .true.
   select case (name)
   case ('statuses_count_from_0_to_8')
      call expect(all([SP_OK, SP_ERR_INACTIVE, SP_ERR_NO_CLOCK, SP_ERR_NO_MEMORY, SP_ERR_IO, SP_ERR_UNMATCHED_END, &
                       SP_ERR_OPEN_SCOPES, SP_ERR_INVALID_ARGUMENT, SP_ERR_DEPTH] == [(i, i=0, 8)]), 'their order')

   case ('success_sets_stat_and_clears_errmsg')
      call sp_init('t', 0, code, text)
      call expect_status(SP_OK, 'init')
      a = sp_region('a', 'a.f90', 1, code, text)
      call expect_status(SP_OK, 'region')
      call sp_reset(code, text)
      call expect_status(SP_OK, 'reset')
      call sp_begin(a, code, text)
      call expect_status(SP_OK, 'begin')
      call sp_end(a, code, text)
      call expect_status(SP_OK, 'end')
      call sp_begin_name('a', code, text)
      call expect_status(SP_OK, 'begin by name')
      call sp_end_name('a', code, text)
      call expect_status(SP_OK, 'end by name')
      call sp_get_region_stats(a, stats, code, text)
      call expect_status(SP_OK, 'stats')
      call sp_flush(code, text)
      call expect_status(SP_OK, 'flush')
      call sp_finalize(code, text)
      call expect_status(SP_OK, 'finalize')

   case ('either_output_alone_silences_stderr')
      a = start()
      call record(a, 1)
      call sp_end(a, stat=code)
      call expect(code == SP_ERR_UNMATCHED_END, 'a status')
      call sp_end(a, errmsg=text)
      call expect(text /= '' .and. text /= 'unset', 'a message')
      call sp_begin(0, stat=code)
      call sp_begin(0, errmsg=text)
      call sp_finalize()

   case ('without_outputs_each_error_is_a_line_on_stderr')
      call sp_init('')
      call sp_init('later/t')
      a = sp_region('a')
      call record(a, 1)
      call sp_begin(0)
      call sp_end(a)
      call sp_end_name('a')
      call sp_get_region_stats(9, stats)
      call sp_flush()
      call sp_begin(a)
      call sp_reset()
      call make_directory('later')
      call sp_finalize()

   case ('a_message_is_cut_to_fit_a_short_buffer')
      a = start()
      call record(a, 1)
      call sp_end(a, errmsg=text)
      short = '############'
      call sp_end(a, errmsg=short(1:8))
      call expect(short == text(1:8)//'####', 'the start of the message and no more')
      call sp_end(a, errmsg=short(1:0))
      call sp_finalize()

   case ('a_handle_that_was_never_given_is_an_invalid_argument')
      a = start()
      call record(a, 1)
      call expect_invalid(0)
      call expect_invalid(-1)
      call expect_invalid(a + 1)
      call expect_invalid(huge(a))
      ! With 8-byte integers, the low half of this one is a valid handle.
      call expect_invalid(ibset(a, bit_size(a) - 2))
      call sp_finalize()

   case ('an_unmatched_end_is_reported_and_later_calls_are_recorded')
      a = start()
      b = sp_region('b')
      call sp_begin(b)
      call sp_end(a, code, text)
      call expect_status(SP_ERR_UNMATCHED_END, 'an end without a begin')
      call record(a, 2)
      call sp_end(a, code, text)
      call expect_status(SP_ERR_UNMATCHED_END, 'an extra end')
      call sp_end(b)
      call sp_finalize()
      call expect(saved_calls('a') == 2, 'the later calls')
      call expect(saved_calls('b') == 1, 'the enclosing call')

   case ('ending_an_unknown_name_is_unmatched_and_registers_nothing')
      call record(start(), 1)
      call sp_end_name('never', code, text)
      call expect_status(SP_ERR_UNMATCHED_END, 'an unknown name')
      call expect(sp_region('b') == 2, 'the next handle')
      call sp_finalize()

   case ('entries_past_depth_64_are_refused_and_their_ends_consumed')
      a = start()
      do i = 1, 67
         call sp_begin(a, code, text)
         call expect_status(merge(SP_OK, SP_ERR_DEPTH, i <= 64), 'a recursive begin')
      end do
      call expect(sp_num_calls(a) == 64, '64 entries')
      call record(sp_region('the limit is per region'), 1)
      do i = 67, 1, -1
         call sp_end(a, code, text)
         call expect_status(SP_OK, 'a recursive end')
         call expect(completed(a) == max(0, 65 - i), 'no outer call closed early')
      end do
      call sp_end(a, code, text)
      call expect_status(SP_ERR_UNMATCHED_END, 'one end too many')
      call record(a, 1)
      call sp_finalize()
      call expect(saved_calls('a') == 65, 'the calls within the limit')

   case ('a_failed_write_keeps_the_session_for_a_retry')
      call sp_init('later/t')
      a = sp_region('a')
      call record(a, 2)
      call sp_flush(code, text)
      call expect(index(text, 'later/t_rank00000.spt') > 0, 'the path in: '//trim(text))
      call expect_status(SP_ERR_IO, 'flush')
      call sp_finalize(code, text)
      call expect_status(SP_ERR_IO, 'finalize')
      call expect(sp_is_active(), 'still active')
      call record(a, 1)
      call make_directory('later')
      call sp_finalize(code, text)
      call expect_status(SP_OK, 'the retry')
      call expect(saved_calls('a', 'later/'//TRACE) == 3, 'all three calls')

   case ('an_output_error_takes_precedence_over_open_calls')
      call sp_init('later/t')
      a = sp_region('a')
      call sp_begin(a)
      call sp_finalize(code, text)
      call expect_status(SP_ERR_IO, 'finalize')
      call sp_end(a, code, text)
      call expect_status(SP_OK, 'the end of the call that was open')
      call make_directory('later')
      call sp_finalize()
      call expect(saved_calls('a', 'later/'//TRACE) == 1, 'that call')

   case ('without_memory_entries_are_refused_and_nothing_recorded_is_lost')
      a = start()
      call sp_begin(a)
      call limit_memory(2**21)
      do i = 1, 2**24
         call sp_begin(a, code, text)
         if (code /= SP_OK) exit
         call sp_end(a)
      end do
      call lift_memory_limit()
      call expect_status(SP_ERR_NO_MEMORY, 'a begin past the limit')
      call sp_begin(a, code, text)
      call expect_status(SP_ERR_DEPTH, 'a begin inside a refused one')
      call sp_end(a)
      call sp_end(a)
      call expect(completed(a) == i - 1, 'the outer call still open')
      before = sp_now_ns()
      call record(a, 1)
      call sp_end(a)
      call sp_finalize()
      region = saved('a')
      call expect(region%calls == i + 1, 'every accepted call')
      call expect(region%ends(1) > before, 'the outer call closed by its own end')

   case ('without_a_clock_init_fails')
      call sp_init('t', stat=code, errmsg=text)
      call expect_status(SP_ERR_NO_CLOCK, 'init')
      call expect(.not. sp_is_active(), 'no session')

   case default
      known = .false.
   end select

contains

   subroutine expect_invalid(id)
      integer, intent(in) :: id
      call sp_begin(id, code, text)
      call expect_status(SP_ERR_INVALID_ARGUMENT, 'begin')
      call sp_end(id, code, text)
      call expect_status(SP_ERR_INVALID_ARGUMENT, 'end')
      stats = sp_region_stats(1, 1, 1, 1)
      call sp_get_region_stats(id, stats, code, text)
      call expect_status(SP_ERR_INVALID_ARGUMENT, 'stats')
      call expect(stats%calls == 0, 'empty statistics')
      call expect(sp_num_calls(id) == 0, 'no entries')
   end subroutine expect_invalid

end function error_cases
