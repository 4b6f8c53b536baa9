! Names, handles, nesting, times and source locations.
logical function region_cases(name) result(known)
   use support
   implicit none
   character(len=*), intent(in) :: name
   type(saved_region) :: first, second
   character(len=8) :: label
   integer(int64) :: before, between, after
   integer :: a, b, i

   known = .true.
   a = start()
   select case (name)
   case ('handles_count_from_1_and_a_name_keeps_its_handle')
      call expect(a == 1, 'the first handle')
      do i = 2, 3000
         write (label, '(i0)') i
         call expect(sp_region(label) == i, 'the next handle')
         call record(i, 1)
      end do
      call expect(sp_region('a') == 1, 'the first again')
      call expect(sp_region('1234') == 1234, 'a later one again')
      call sp_flush()
      call expect(saved_calls('3000') == 1, 'the last region')

   case ('only_trailing_blanks_are_no_part_of_a_name')
      call expect(sp_region('a   ') == a, 'trailing blanks ignored')
      call expect(sp_region(' a') == 2, 'leading blanks kept')
      call expect(sp_region('A') == 3, 'case kept')
      call expect(sp_region('') == 4, 'an empty name allowed')
      call record(a, 1)

   case ('names_and_handles_reach_the_same_region')
      call sp_begin_name('a  ')
      call sp_end(a)
      call sp_begin(a)
      call sp_end_name('a')
      call sp_begin_name('new')
      call sp_end_name('new')
      call expect(completed(a) == 2, 'both calls')
      call expect(completed(sp_region('new')) == 1, 'a region that its first begin registered')

   case ('names_are_cut_at_128_characters_also_for_lookup')
      call expect(SP_MAX_NAME == 128, 'the constant')
      b = sp_region(repeat('n', 128)//'one')
      call expect(sp_region(repeat('n', 128)//'two') == b, 'one region')
      call expect(sp_region(repeat('n', 127)) /= b, 'a shorter name apart')
      call sp_begin_name(repeat('n', 300))
      call sp_end_name(repeat('n', 129))
      call sp_flush()
      call expect(saved_calls(repeat('n', 128)) == 1, 'the cut name')

   case ('a_nested_call_lies_within_its_parent')
      call sp_begin(a)
      call record(sp_region('b'), 2)
      call sp_end(a)
      call save_both()
      call expect(first%starts(1) <= second%starts(1) .and. second%ends(2) <= first%ends(1), 'nesting')
      call expect(second%ends(1) <= second%starts(2), 'siblings in order')

   case ('recursive_calls_are_saved_outermost_first')
      call sp_begin(a)
      call spin(1000)
      call record(a, 1)
      call spin(1000)
      call sp_end(a)
      call save_both()
      call expect(first%calls == 2, 'a slot for each entry')
      call expect(first%starts(1) < first%starts(2) .and. first%ends(2) < first%ends(1), 'each end with its own start')

   case ('crossing_pairs_keep_their_timings')
      b = sp_region('b')
      call sp_begin(a)
      call spin(5000)
      call sp_begin(b)
      call spin(5000)
      call sp_end(a, code, text)
      call expect_status(SP_OK, 'the crossing end')
      call spin(5000)
      between = sp_now_ns()
      call spin(5000)
      call sp_end(b)
      call save_both()
      call expect(first%starts(1) < second%starts(1) .and. second%starts(1) < first%ends(1), 'an overlap')
      call expect(first%ends(1) < between .and. between < second%ends(1), 'each call ended by its own end')

   case ('times_are_on_the_monotonic_clock')
      before = monotonic_ns()
      between = sp_now_ns()
      call record(a, 1)
      after = monotonic_ns()
      call save_both()
      call expect(before - 1000 <= between .and. between <= after + 1000, 'sp_now_ns within a microsecond')
      call expect(before - 1000 <= first%starts(1) .and. first%ends(1) <= after + 1000, 'the call within a microsecond')

   case ('a_file_and_line_are_saved_and_default_to_unknown')
      call record(a, 1)
      call record(sp_region('b', file='src/'//repeat('f', 2000)//'   ', line=42), 1)
      call save_both()
      call expect(len(first%file) == 0 .and. first%line == -1, 'no location')
      call expect(len(second%file) == 2004 .and. second%line == 42, 'the whole trimmed file and the line')

   case ('the_first_nonempty_file_wins_even_if_it_comes_late')
      call record(a, 1)
      a = sp_region('a', file='  ', line=1)
      a = sp_region('a', file='first.f90', line=2)
      call expect(sp_region('a', file='second.f90', line=3) == 1, 'one region for both places')
      call record(sp_region('b', file='b.f90'), 1)
      b = sp_region('b', file='b.f90', line=5)
      call save_both()
      call expect(first%file == 'first.f90' .and. first%line == 2, 'the first location')
      call expect(second%file == 'b.f90' .and. second%line == -1, 'no line added later')

   case ('a_negative_line_is_unknown_and_a_line_without_a_file_is_ignored')
      call record(sp_region('a', file='a.f90', line=-7), 1)
      call record(sp_region('b', line=9), 1)
      call save_both()
      call expect(first%file == 'a.f90' .and. first%line == -1, 'a file with no line')
      call expect(len(second%file) == 0 .and. second%line == -1, 'no location')

   case ('line_0_is_kept')
      call record(sp_region('a', file='a.f90', line=0), 1)
      call save_both()
      call expect(first%line == 0, 'line 0')

   case ('a_new_session_forgets_source_locations')
      call record(sp_region('a', file='old.f90', line=1), 1)
      call record(sp_region('b', file='old.f90', line=2), 1)
      call sp_init('t')
      call record(sp_region('a', file='new.f90', line=3), 1)
      call record(sp_region('b'), 1)
      call save_both()
      call expect(first%file == 'new.f90' .and. first%line == 3, 'the new location')
      call expect(len(second%file) == 0, 'no location')

   case default
      known = .false.
   end select
   call sp_finalize()

contains

   subroutine save_both()
      call sp_flush()
      first = saved('a')
      second = saved('b')
   end subroutine save_both

   integer(int64) function monotonic_ns()
      integer(c_int), parameter :: CLOCK_MONOTONIC = 1
      integer(c_long) :: time(2)
      interface
         integer(c_int) function clock_gettime(clock, time) bind(c)
            import
            integer(c_int), value :: clock
            integer(c_long), intent(out) :: time(2)
         end function
      end interface
      call expect(clock_gettime(CLOCK_MONOTONIC, time) == 0, 'a clock')
      monotonic_ns = time(1)*1000000000_int64 + time(2)
   end function monotonic_ns

end function region_cases
