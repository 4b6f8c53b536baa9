! Flush, reset, finalize and statistics.
logical function snapshot_cases(name) result(known)
   use support
   implicit none
   character(len=*), intent(in) :: name
   type(sp_region_stats) :: stats, inner
   type(saved_region) :: region, again
   integer :: a, b

   known = .true.
   a = start()
   b = sp_region('b', file='b.f90', line=7)
   select case (name)
   case ('each_flush_replaces_the_last_with_all_calls_so_far')
      call record(a, 2)
      call sp_flush()
      region = saved('a')
      call record(a, 3)
      call sp_flush()
      again = saved('a')
      call expect(region%calls == 2 .and. again%calls == 5, 'two calls, then five')
      call expect(all(again%starts(:2) == region%starts) .and. all(again%ends(:2) == region%ends), 'the same times')
      call expect(completed(a) == 5, 'the measurements kept')

   case ('flush_omits_an_open_call_until_it_ends')
      call sp_begin(a)
      call record(b, 2)
      call sp_flush(code, text)
      call expect_status(SP_OK, 'flush')
      call expect(saved_calls('a') == 0, 'no open call')
      call expect(saved_calls('b') == 2, 'its children')
      call sp_end(a)
      call sp_flush()
      call expect(saved_calls('a') == 1, 'the call once it has ended')

   case ('a_flush_with_no_calls_writes_a_valid_trace')
      call sp_flush()
      call expect(saved_calls('a') == 0, 'no region')
      call record(a, 1)

   case ('reset_clears_measurements_and_keeps_handles_and_locations')
      call record(a, 5)
      call record(b, 5)
      call sp_reset()
      call sp_get_region_stats(b, stats)
      call expect(all([stats%calls, stats%total_ns, stats%min_ns, stats%max_ns] == 0), 'no statistics')
      call expect(sp_num_calls(b) == 0, 'no entries')
      call expect(sp_region('b') == b, 'the same handle')
      call record(b, 2)
      call sp_flush()
      region = saved('b')
      call expect(region%calls == 2 .and. region%file == 'b.f90' .and. region%line == 7, 'the new calls, located')
      call expect(saved_calls('a') == 0, 'no old calls')

   case ('reset_is_refused_while_a_call_is_open')
      call record(a, 2)
      call sp_begin(b)
      call sp_reset(code, text)
      call expect_status(SP_ERR_OPEN_SCOPES, 'reset')
      call sp_end(b)
      call expect(completed(a) == 2, 'the completed calls intact')
      call expect(completed(b) == 1, 'the open call intact')

   case ('reset_leaves_the_snapshot_for_the_next_flush_to_replace')
      call record(a, 3)
      call sp_flush()
      call sp_reset()
      call expect(saved_calls('a') == 3, 'the old snapshot')
      call record(a, 1)
      call sp_flush()
      call expect(saved_calls('a') == 1, 'the new window')

   case ('finalize_drops_open_calls_and_keeps_their_completed_recursive_children')
      call sp_begin(b)
      call sp_begin(a)
      call record(a, 2)
      call sp_finalize(code, text)
      call expect_status(SP_ERR_OPEN_SCOPES, 'finalize')
      call expect(.not. sp_is_active(), 'the session over')
      call expect(saved_calls('a') == 2, 'the children')
      call expect(saved_calls('b') == 0, 'no open call')
      call expect(sp_num_calls(a) == 3, 'three entries')

   case ('statistics_are_zero_until_a_call_completes')
      call sp_begin(a)
      call sp_get_region_stats(a, stats)
      call expect(all([stats%calls, stats%total_ns, stats%min_ns, stats%max_ns] == 0), 'no statistics')
      call sp_end(a)

   case ('statistics_are_the_inclusive_durations_in_the_trace')
      call record(a, 3)
      call sp_begin(a)
      call record(b, 20)
      call sp_end(a)
      call sp_get_region_stats(a, stats)
      call sp_get_region_stats(b, inner)
      call sp_flush()
      region = saved('a')
      call expect(all([kind(stats%calls), kind(stats%total_ns), kind(stats%min_ns), kind(stats%max_ns)] == int64), 'int64')
      call expect(stats%calls == 4, 'the count')
      call expect(stats%total_ns == sum(region%ends - region%starts), 'the total')
      call expect(stats%min_ns == minval(region%ends - region%starts), 'the minimum')
      call expect(stats%max_ns == maxval(region%ends - region%starts), 'the maximum')
      call expect(stats%max_ns > inner%total_ns, 'nested time included')

   case ('the_entry_count_includes_open_calls')
      call record(a, 2)
      call sp_begin(a)
      call expect(kind(sp_num_calls(a)) == int64, 'int64')
      call expect(sp_num_calls(a) == 3, 'three entries')
      call expect(completed(a) == 2, 'two completed')
      call sp_end(a)

   case default
      known = .false.
   end select
   if (known) call sp_finalize()
end function snapshot_cases
