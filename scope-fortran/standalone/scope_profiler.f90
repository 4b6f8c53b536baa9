! scope's profiler for builds with no Rust toolchain: copy this file, compile it before the sources
! that use it, and link its object. It is Fortran 2008 and needs only libc, on Linux or macOS.
!
! Only one thread may call it. It writes <prefix>_rank<NNNNN>.spt, which scope-import reads.
!
! SPDX-License-Identifier: MIT OR Apache-2.0
module scope_profiler
   use, intrinsic :: iso_c_binding, only: c_char, c_funloc, c_funptr, c_int, c_long, c_null_char, &
                                          c_associated, c_int64_t, c_intptr_t, c_loc, c_ptr, c_size_t
   use, intrinsic :: iso_fortran_env, only: error_unit, int32, int64
   implicit none
   private

   public :: sp_init, sp_flush, sp_reset, sp_finalize, sp_is_active
   public :: sp_region, sp_begin, sp_end, sp_begin_name, sp_end_name
   public :: sp_get_region_stats, sp_num_calls, sp_now_ns

   integer, parameter, public :: SP_OK = 0, SP_ERR_INACTIVE = 1, SP_ERR_NO_CLOCK = 2, &
                                 SP_ERR_NO_MEMORY = 3, SP_ERR_IO = 4, SP_ERR_UNMATCHED_END = 5, &
                                 SP_ERR_OPEN_SCOPES = 6, SP_ERR_INVALID_ARGUMENT = 7, SP_ERR_DEPTH = 8
   !> Names are cut at the last whole character within this many bytes.
   integer, parameter, public :: SP_MAX_NAME = 128
   !> How deep one region may recurse.
   integer, parameter, public :: SP_MAX_DEPTH = 64

   !> The completed calls of a region, with inclusive durations. All zero when there are none.
   type, public :: sp_region_stats
      integer(int64) :: calls = 0, total_ns = 0, min_ns = 0, max_ns = 0
   end type sp_region_stats

   integer, parameter :: MAX_PREFIX = 512
   character(len=*), parameter :: NOT_OPEN = "it was ended but is not open"
   !> The end of a call that is still open, and the reading of a clock that failed.
   integer(int64), parameter :: NO_TIME = -1

   type :: region
      character(len=SP_MAX_NAME) :: name = ""
      character(len=:), allocatable :: file
      integer(int32) :: line = -1
      !> An entry takes its slot when it begins, so slots are in start order.
      integer(int64), allocatable :: starts(:), ends(:)
      integer(int64) :: entries = 0, capacity = 0
      integer(int64) :: open_slots(SP_MAX_DEPTH) = 0
      integer :: depth = 0
      !> Refused entries whose ends are still to come, and must not close an outer call.
      integer(int64) :: refused = 0
      !> What `watch` has seen, and whether the user has been told that the region is too deep.
      integer(c_intptr_t) :: stack = 0
      integer :: latest = 0, repeated = 0, repeats = 0
      logical :: leaks = .false., was_said = .false.
   end type region

   !> Lets the table grow without copying any region's calls.
   type :: region_box
      type(region), allocatable :: it
   end type region_box

   type, bind(c) :: timespec
      integer(c_long) :: seconds, nanoseconds
   end type timespec

   type(region_box), allocatable, save :: regions(:)
   integer, save :: region_count = 0
   logical, save :: active = .false., output_was_tried = .false.
   !> The program's signal mask and cancellation state, while they are held back.
   integer(int64), save :: own_mask(16)
   integer(c_int), save :: own_cancellation
   character(len=:), allocatable, save :: path
   integer(int32), save :: session_rank = 0
   integer(c_int), save :: session_process = 0
   integer(int64), save :: last_stamp = NO_TIME
   !> CLOCK_MONOTONIC on Linux. macOS has no such number, and there we fall back on CLOCK_UPTIME_RAW.
   integer(c_int), save :: clock = 1
   integer(c_int), parameter :: MACOS_CLOCK = 8

   interface
      integer(c_int) function clock_gettime(clock_id, time) bind(c, name="clock_gettime")
         import :: c_int, timespec
         integer(c_int), value :: clock_id
         type(timespec), intent(out) :: time
      end function clock_gettime

      integer(c_int) function create_file(name, mode) bind(c, name="creat")
         import :: c_char, c_int
         character(kind=c_char), intent(in) :: name(*)
         integer(c_int), value :: mode
      end function create_file

      integer(c_int) function close_file(descriptor) bind(c, name="close")
         import :: c_int
         integer(c_int), value :: descriptor
      end function close_file

      integer(c_int) function rename_file(from, to) bind(c, name="rename")
         import :: c_char, c_int
         character(kind=c_char), intent(in) :: from(*), to(*)
      end function rename_file

      integer(c_int) function remove_file(name) bind(c, name="remove")
         import :: c_char, c_int
         character(kind=c_char), intent(in) :: name(*)
      end function remove_file

      integer(c_int) function at_exit(handler) bind(c, name="atexit")
         import :: c_funptr, c_int
         type(c_funptr), value :: handler
      end function at_exit

      type(c_ptr) function working_directory(buffer, length) bind(c, name="getcwd")
         import :: c_char, c_ptr, c_size_t
         character(kind=c_char), intent(out) :: buffer(*)
         integer(c_size_t), value :: length
      end function working_directory

      integer(c_int) function process_id() bind(c, name="getpid")
         import :: c_int
      end function process_id

      integer(c_int) function set_signal_mask(how, mask, previous) bind(c, name="sigprocmask")
         import :: c_int, c_int64_t
         integer(c_int), value :: how
         integer(c_int64_t), intent(in) :: mask(16)
         integer(c_int64_t), intent(out) :: previous(16)
      end function set_signal_mask

      integer(c_int) function set_cancellation(state, previous) bind(c, name="pthread_setcancelstate")
         import :: c_int
         integer(c_int), value :: state
         integer(c_int), intent(out) :: previous
      end function set_cancellation
   end interface

contains

   ! ---- The session ----

   !> Starts a session in place of any earlier one. The rank defaults to the launcher's, else 0.
   subroutine sp_init(prefix, rank, stat, errmsg)
      character(len=*), intent(in) :: prefix
      integer, intent(in), optional :: rank
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      logical, save :: saves_at_exit = .false.
      integer(int64) :: chosen_rank
      character(len=10) :: digits

      if (.not. can_work(stat, errmsg)) return
      chosen_rank = launcher_rank()
      if (present(rank)) chosen_rank = rank
      if (len_trim(prefix) < 1 .or. len_trim(prefix) > MAX_PREFIX) then
         call fail(SP_ERR_INVALID_ARGUMENT, "the prefix must have 1 to 512 characters", stat, errmsg)
      else if (chosen_rank < 0 .or. chosen_rank > huge(session_rank)) then
         call fail(SP_ERR_INVALID_ARGUMENT, "the rank must be from 0 to 2147483647", stat, errmsg)
      else if (sp_now_ns() == NO_TIME) then
         call fail(SP_ERR_NO_CLOCK, "no monotonic clock can be read", stat, errmsg)
      else
         if (allocated(regions)) deallocate (regions)
         region_count = 0
         session_rank = int(chosen_rank, int32)
         session_process = process_id()
         write (digits, '(i0.5)') session_rank
         call set_path(trim(prefix)//"_rank"//trim(digits)//".spt")
         active = .true.
         output_was_tried = .false.
         if (.not. saves_at_exit) saves_at_exit = at_exit(c_funloc(save_at_exit)) == 0
         call succeed(stat, errmsg)
      end if
   end subroutine sp_init

   !> Makes the path absolute, since the program may change its directory before it saves.
   subroutine set_path(name)
      character(len=*), intent(in) :: name
      character(len=4096, kind=c_char) :: directory

      path = name
      if (name(1:1) == "/") return
      if (.not. c_associated(working_directory(directory, len(directory, c_size_t)))) return
      path = directory(:index(directory, c_null_char) - 1)//"/"//name
   end subroutine set_path

   !> Replaces the trace with all calls completed so far, and goes on recording.
   subroutine sp_flush(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg

      if (ready(stat, errmsg)) then
         if (saved(stat, errmsg)) call succeed(stat, errmsg)
      end if
   end subroutine sp_flush

   !> Forgets all calls and keeps the handles. It is refused while a region is open.
   subroutine sp_reset(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer :: id

      if (.not. ready(stat, errmsg)) return
      if (open_regions(.false.) /= "") then
         call fail(SP_ERR_OPEN_SCOPES, "cannot reset while regions are open:"//open_regions(.false.), stat, errmsg)
         return
      end if
      do id = 1, region_count
         regions(id)%it%entries = 0
      end do
   end subroutine sp_reset

   !> Writes the trace and stops recording. If writing fails, the session goes on and can try again.
   subroutine sp_finalize(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg

      call succeed(stat, errmsg)
      if (.not. active) return
      if (.not. saved(stat, errmsg)) return
      active = .false.
      ! Stderr is not told twice of the same region.
      if (open_regions(.not. (present(stat) .or. present(errmsg))) /= "") then
         call fail(SP_ERR_OPEN_SCOPES, "calls that are still open were left out:"//open_regions(.false.), stat, errmsg)
      end if
   end subroutine sp_finalize

   logical function sp_is_active()
      sp_is_active = active
   end function sp_is_active

   !> Never replaces a snapshot that the program asked for, nor a parent's trace after a fork.
   subroutine save_at_exit() bind(c, name="scope_standalone_save_at_exit")
      if (.not. active .or. output_was_tried) return
      if (process_id() /= session_process) return
      if (saved()) active = .false.
   end subroutine save_at_exit

   integer(int64) function launcher_rank() result(rank)
      character(len=*), parameter :: NAMES(9) = &
         [character(len=20) :: "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "PMI_ID", &
                               "PALS_RANKID", "ALPS_APP_PE", "FLUX_TASK_RANK", "SLURM_PROCID"]
      character(len=10) :: digits
      integer :: i, status

      do i = 1, size(NAMES)
         call get_environment_variable(trim(NAMES(i)), digits, status=status)
         if (status /= 0 .or. digits == "" .or. verify(trim(digits), "0123456789") /= 0) cycle
         read (digits, *) rank
         if (rank <= huge(session_rank)) return
      end do
      rank = 0
   end function launcher_rank

   ! ---- Regions ----

   !> The handle of `name` in this session, or 0 on failure. The first file given stays, with its line.
   integer function sp_region(name, file, line, stat, errmsg) result(id)
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: file
      integer, intent(in), optional :: line
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      character(len=:), allocatable :: converted
      integer :: status

      id = 0
      if (.not. ready(stat, errmsg)) return
      id = handle_of(name)
      if (id == 0) then
         call hold_interruptions()
         id = added_region(name)
         call allow_interruptions()
      end if
      if (id == 0) then
         call fail_in(name, SP_ERR_NO_MEMORY, "there is no memory for it", stat, errmsg)
      else if (present(file)) then
         associate (r => regions(id)%it)
            if (r%file /= "" .or. file == "") return
            allocate (character(len=2*len_trim(file)) :: converted, stat=status)
            if (status /= 0) return
            call copy_as_utf8(file, converted)
            call move_alloc(converted, r%file)
            if (present(line)) then
               if (line >= 0 .and. line <= huge(r%line)) r%line = int(line, int32)
            end if
         end associate
      end if
   end function sp_region

   integer function handle_of(name) result(id)
      character(len=*), intent(in) :: name
      character(len=SP_MAX_NAME) :: key

      call copy_as_utf8(name, key)
      do id = 1, region_count
         if (regions(id)%it%name == key) return
      end do
      id = 0
   end function handle_of

   integer function added_region(name) result(id)
      character(len=*), intent(in) :: name
      type(region_box), allocatable :: larger(:)
      type(region), allocatable :: new
      integer :: i, status
      logical :: full

      id = 0
      full = .true.
      if (allocated(regions)) full = region_count == size(regions)
      if (full) then
         allocate (larger(max(16, 2*region_count)), stat=status)
         if (status /= 0) return
         do i = 1, region_count
            call move_alloc(regions(i)%it, larger(i)%it)
         end do
         call move_alloc(larger, regions)
      end if
      allocate (new, stat=status)
      if (status == 0) allocate (character(len=0) :: new%file, stat=status)
      if (status /= 0) return
      call copy_as_utf8(name, new%name)
      region_count = region_count + 1
      id = region_count
      call move_alloc(new, regions(id)%it)
   end function added_region

   !> Enters a region. Call `sp_end` for it even if this fails.
   subroutine sp_begin(id, stat, errmsg)
      integer, intent(in) :: id
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg

      if (.not. ready(stat, errmsg)) return
      if (.not. known(id, stat, errmsg)) return
      associate (r => regions(id)%it)
         if (r%depth >= SP_MAX_DEPTH/2 .and. r%refused == 0) call watch(r)
         if (r%depth == SP_MAX_DEPTH .and. (r%refused > 0 .or. .not. r%leaks)) then
            r%refused = r%refused + 1
            call say_once(r, "deeper calls are not timed; if it does not recurse,", stat, errmsg)
            return
         else if (r%refused > 0) then
            call refuse(r, SP_ERR_DEPTH, "not timed, being inside an entry that failed", stat, errmsg)
            return
         else if (r%depth == SP_MAX_DEPTH) then
            call say_once(r, "only those that end are timed;")
         end if
         if (r%entries == r%capacity) call grow(r)
         if (r%entries == r%capacity) then
            call refuse(r, SP_ERR_NO_MEMORY, "not timed, for lack of memory", stat, errmsg)
            return
         end if
         r%ends(r%entries + 1) = NO_TIME
         r%starts(r%entries + 1) = next_stamp()
         if (r%starts(r%entries + 1) == NO_TIME) then
            call refuse(r, SP_ERR_NO_CLOCK, "not timed, because the clock cannot be read", stat, errmsg)
            return
         end if
         r%entries = r%entries + 1
         r%depth = r%depth + 1
         if (r%depth <= SP_MAX_DEPTH) r%open_slots(r%depth) = r%entries
      end associate
   end subroutine sp_begin

   !> Tells calls that a `return` left open from a recursion: they pile up without taking more stack,
   !> while others complete in between. The limit on depth is then lifted.
   recursive subroutine watch(r)
      type(region), intent(inout) :: r
      integer(c_int), target :: here
      integer(c_intptr_t) :: stack

      stack = transfer(c_loc(here), stack)
      if (r%depth == SP_MAX_DEPTH/2) then
         r%stack = stack
         r%repeated = 0
         r%repeats = 0
         r%leaks = .false.
      else if (r%depth == r%latest .and. r%depth > r%repeated) then
         r%repeated = r%depth
         r%repeats = r%repeats + 1
      end if
      r%latest = r%depth
      if (r%depth >= SP_MAX_DEPTH - 8 .and. r%repeats >= 3 .and. stack >= r%stack) r%leaks = .true.
   end subroutine watch

   !> Reports that a region has reached the limit on depth: always to a caller that asks, once on stderr.
   subroutine say_once(r, consequence, stat, errmsg)
      type(region), intent(inout) :: r
      character(len=*), intent(in) :: consequence
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      character(len=1024) :: message

      if (.not. (present(stat) .or. present(errmsg))) then
         if (r%was_said) return
         r%was_said = .true.
      end if
      message = "region"
      call append_region(r, message)
      message(len_trim(message) + 1:) = " has 64 calls open, and "//consequence// &
                                        " look for a return between its begin and its end"
      call fail(SP_ERR_DEPTH, message, stat, errmsg)
   end subroutine say_once

   !> Leaves the innermost open call of a region.
   subroutine sp_end(id, stat, errmsg)
      integer, intent(in) :: id
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer(int64) :: slot

      if (.not. ready(stat, errmsg)) return
      if (.not. known(id, stat, errmsg)) return
      associate (r => regions(id)%it)
         if (r%refused > 0) then
            r%refused = r%refused - 1
         else if (r%depth == 0) then
            call fail_in(r%name, SP_ERR_UNMATCHED_END, NOT_OPEN, stat, errmsg)
         else
            if (r%depth <= SP_MAX_DEPTH) then
               slot = r%open_slots(r%depth)
            else
               slot = r%entries
               do while (r%ends(slot) /= NO_TIME)
                  slot = slot - 1
               end do
            end if
            r%ends(slot) = next_stamp()
            if (r%ends(slot) == NO_TIME) then
               call fail(SP_ERR_NO_CLOCK, "the clock cannot be read", stat, errmsg)
            end if
            r%depth = r%depth - 1
         end if
      end associate
   end subroutine sp_end

   !> Like `sp_begin`, with a look-up on every call.
   subroutine sp_begin_name(name, stat, errmsg)
      character(len=*), intent(in) :: name
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer :: id

      id = sp_region(name, stat=stat, errmsg=errmsg)
      if (id /= 0) call sp_begin(id, stat, errmsg)
   end subroutine sp_begin_name

   !> Like `sp_end`, with a look-up on every call.
   subroutine sp_end_name(name, stat, errmsg)
      character(len=*), intent(in) :: name
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer :: id

      if (.not. ready(stat, errmsg)) return
      id = handle_of(name)
      if (id == 0) then
         call fail_in(name, SP_ERR_UNMATCHED_END, NOT_OPEN, stat, errmsg)
      else
         call sp_end(id, stat, errmsg)
      end if
   end subroutine sp_end_name

   !> Doubles a region's room for calls, or leaves it as it was.
   subroutine grow(r)
      type(region), intent(inout) :: r
      integer(int64), allocatable :: starts(:), ends(:)
      integer(int64) :: capacity
      integer :: status

      capacity = max(64_int64, 2*r%capacity)
      call hold_interruptions()
      allocate (starts(capacity), ends(capacity), stat=status)
      if (status == 0) then
         if (r%entries > 0) then
            starts(:r%entries) = r%starts(:r%entries)
            ends(:r%entries) = r%ends(:r%entries)
         end if
         call move_alloc(starts, r%starts)
         call move_alloc(ends, r%ends)
         r%capacity = capacity
      end if
      call allow_interruptions()
   end subroutine grow

   !> Makes signals and cancellation wait, so that a handler that saves finds nothing half done.
   !> SIG_SETMASK and PTHREAD_CANCEL_DISABLE are 2 and 1 on Linux, and 3 and 0 on macOS.
   subroutine hold_interruptions()
      integer(int64), parameter :: ALL_SIGNALS(16) = -1
      integer(c_int) :: ignored

      ignored = set_signal_mask(merge(3_c_int, 2_c_int, clock == MACOS_CLOCK), ALL_SIGNALS, own_mask)
      ignored = set_cancellation(merge(0_c_int, 1_c_int, clock == MACOS_CLOCK), own_cancellation)
   end subroutine hold_interruptions

   subroutine allow_interruptions()
      integer(int64) :: held(16)
      integer(c_int) :: ignored, state

      ignored = set_cancellation(own_cancellation, state)
      ignored = set_signal_mask(merge(3_c_int, 2_c_int, clock == MACOS_CLOCK), own_mask, held)
   end subroutine allow_interruptions

   ! ---- The clock and statistics ----

   !> Nanoseconds on the trace's clock, which is also Python's `perf_counter_ns`; -1 without one.
   integer(int64) function sp_now_ns() result(now)
      type(timespec) :: time

      now = NO_TIME
      if (clock_gettime(clock, time) /= 0) then
         if (clock_gettime(MACOS_CLOCK, time) /= 0) return
         clock = MACOS_CLOCK
      end if
      now = int(time%seconds, int64)*1000000000_int64 + time%nanoseconds
   end function sp_now_ns

   !> Nesting is rebuilt from timestamps, so no two may be equal, however coarse the clock.
   integer(int64) function next_stamp() result(stamp)
      stamp = sp_now_ns()
      if (stamp == NO_TIME) return
      stamp = max(stamp, last_stamp + 1)
      last_stamp = stamp
   end function next_stamp

   !> Scans a region's completed calls. This also works after `sp_finalize`.
   subroutine sp_get_region_stats(id, stats, stat, errmsg)
      integer, intent(in) :: id
      type(sp_region_stats), intent(out) :: stats
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer(int64) :: slot, duration

      ! Without a path there has never been a session.
      if (.not. allocated(path)) then
         if (.not. ready(stat, errmsg)) return
      end if
      call succeed(stat, errmsg)
      if (.not. known(id, stat, errmsg)) return
      associate (r => regions(id)%it)
         do slot = 1, r%entries
            if (r%ends(slot) == NO_TIME) cycle
            duration = r%ends(slot) - r%starts(slot)
            if (stats%calls == 0 .or. duration < stats%min_ns) stats%min_ns = duration
            stats%max_ns = max(stats%max_ns, duration)
            stats%total_ns = stats%total_ns + duration
            stats%calls = stats%calls + 1
         end do
      end associate
   end subroutine sp_get_region_stats

   !> How often a region was entered, open calls included; 0 for an unknown handle.
   integer(int64) function sp_num_calls(id) result(calls)
      integer, intent(in) :: id

      calls = 0
      if (id >= 1 .and. id <= region_count) calls = regions(id)%it%entries
   end function sp_num_calls

   ! ---- The trace file ----

   !> Writes beside the trace and renames, so that the previous snapshot survives any failure.
   logical function saved(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      character(len=:), allocatable :: temporary
      character(len=1024) :: cause
      integer(int64) :: next_byte, bytes
      integer(c_int) :: descriptor
      integer :: unit, status, ignored

      saved = can_work(stat, errmsg)
      if (.not. saved) return
      output_was_tried = .true.
      call hold_interruptions()
      temporary = path//".tmp"
      ! flang would make the file private, whatever the umask. If this fails, `open` says why.
      descriptor = create_file(temporary//c_null_char, int(o'666', c_int))
      if (descriptor >= 0) ignored = close_file(descriptor)
      open (newunit=unit, file=temporary, access="stream", form="unformatted", action="write", &
            status=merge("old    ", "replace", descriptor >= 0), iostat=status, iomsg=cause)
      if (status == 0) then
         call write_trace(unit, status, cause)
         if (status == 0) inquire (unit, pos=next_byte, iostat=status, iomsg=cause)
         close (unit, iostat=ignored)
         ! Runtimes lose the error of their last buffered write, so the size has the last word.
         if (status == 0) then
            cause = "it was cut short; check the free space and the quota"
            inquire (file=temporary, size=bytes, iostat=status)
            if (bytes /= next_byte - 1) status = 1
         end if
         if (status == 0) then
            cause = "what stands at that path cannot be replaced"
            status = rename_file(temporary//c_null_char, path//c_null_char)
         end if
         if (status /= 0) ignored = remove_file(temporary//c_null_char)
      end if
      call allow_interruptions()
      saved = status == 0
      if (.not. saved) call fail(SP_ERR_IO, "cannot write "//path//": "//trim(cause), stat, errmsg)
   end function saved

   !> Version 2 of the format, in this machine's byte order. Regions with no completed call are left out.
   subroutine write_trace(unit, status, cause)
      integer, intent(in) :: unit
      integer, intent(out) :: status
      character(len=*), intent(inout) :: cause
      integer(int64) :: written, calls
      integer :: id

      written = 0
      do id = 1, region_count
         if (completed_calls(regions(id)%it) > 0) written = written + 1
      end do
      write (unit, iostat=status, iomsg=cause) "SCOPEPRF", 2_int32, session_rank, written
      do id = 1, region_count
         if (status /= 0) return
         associate (r => regions(id)%it)
            calls = completed_calls(r)
            if (calls == 0) cycle
            write (unit, iostat=status, iomsg=cause) len_trim(r%name, int32), trim(r%name), &
               len_trim(r%file, int32), trim(r%file), r%line, calls
            call write_column(r%starts(:r%entries), r%ends)
            call write_column(r%ends(:r%entries), r%ends)
         end associate
      end do

   contains

      !> Writes the runs between open calls straight from the array, so that no memory is needed.
      subroutine write_column(column, ends)
         integer(int64), intent(in) :: column(:), ends(:)
         integer(int64) :: first, slot

         first = 1
         do slot = 1, size(column, kind=int64)
            if (ends(slot) /= NO_TIME) cycle
            if (status == 0) write (unit, iostat=status, iomsg=cause) column(first:slot - 1)
            first = slot + 1
         end do
         if (status == 0) write (unit, iostat=status, iomsg=cause) column(first:)
      end subroutine write_column
   end subroutine write_trace

   integer(int64) function completed_calls(r) result(calls)
      type(region), intent(in) :: r

      calls = 0
      if (r%entries > 0) calls = count(r%ends(:r%entries) /= NO_TIME, kind=int64)
   end function completed_calls

   ! ---- Text ----

   !> Copies as many whole characters as fit. A byte that is not UTF-8 is read as Latin-1.
   subroutine copy_as_utf8(text, valid)
      character(len=*), intent(in) :: text
      character(len=*), intent(out) :: valid
      integer :: from, last, used, width, byte

      valid = ""
      from = 1
      last = len_trim(text)
      used = 0
      do while (from <= last)
         width = utf8_width(text(from:))
         if (used + merge(width, 2, width > 0) > len(valid)) exit
         if (width > 0) then
            valid(used + 1:used + width) = text(from:from + width - 1)
         else
            byte = ichar(text(from:from))
            valid(used + 1:used + 2) = char(192 + byte/64)//char(128 + mod(byte, 64))
         end if
         used = used + merge(width, 2, width > 0)
         from = from + max(width, 1)
      end do
   end subroutine copy_as_utf8

   !> The length of the UTF-8 character that `text` starts with, or 0 if it is malformed.
   integer function utf8_width(text) result(width)
      character(len=*), intent(in) :: text
      integer :: lead, lowest, highest, i

      lead = ichar(text(1:1))
      select case (lead)
      case (0:127); width = 1
      case (194:223); width = 2
      case (224:239); width = 3
      case (240:244); width = 4
      case default; width = 0
      end select
      if (width > len(text)) width = 0
      ! The second byte rules out overlong forms, surrogates and code points past U+10FFFF.
      lowest = merge(160, merge(144, 128, lead == 240), lead == 224)
      highest = merge(159, merge(143, 191, lead == 244), lead == 237)
      do i = 2, width
         if (ichar(text(i:i)) < lowest .or. ichar(text(i:i)) > highest) then
            width = 0
            return
         end if
         lowest = 128
         highest = 191
      end do
   end function utf8_width

   ! ---- Errors ----

   subroutine succeed(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg

      if (present(stat)) stat = SP_OK
      if (present(errmsg)) errmsg = ""
   end subroutine succeed

   !> Tells the caller if it asked, and else stderr. Calls outside a session are always quiet.
   subroutine fail(code, message, stat, errmsg)
      integer, intent(in) :: code
      character(len=*), intent(in) :: message
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer :: ignored

      if (present(stat)) stat = code
      if (present(errmsg)) errmsg = message
      if (present(stat) .or. present(errmsg) .or. code == SP_ERR_INACTIVE) return
      if (has_memory(2**15)) write (error_unit, '(2a)', iostat=ignored) "scope: ", trim(message)
   end subroutine fail

   !> The runtime's input and output crash where they find no memory, so we ask first.
   logical function has_memory(bytes)
      integer, intent(in) :: bytes
      character, allocatable, volatile :: probe(:)
      integer :: status

      allocate (probe(bytes), stat=status)
      has_memory = status == 0
   end function has_memory

   !> Refuses to start or save a session where that would crash the program.
   logical function can_work(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg

      can_work = has_memory(2**18)
      if (.not. can_work) call fail(SP_ERR_NO_MEMORY, "no memory is left to work in", stat, errmsg)
   end function can_work

   !> Whether a session is active. If so, this reports success, which a later failure overwrites.
   logical function ready(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg

      ready = active
      call succeed(stat, errmsg)
      if (.not. ready) call fail(SP_ERR_INACTIVE, "no session is active: call sp_init first", stat, errmsg)
   end function ready

   logical function known(id, stat, errmsg)
      integer, intent(in) :: id
      integer, intent(inout), optional :: stat
      character(len=*), intent(inout), optional :: errmsg

      known = id >= 1 .and. id <= region_count
      if (known) return
      call fail(SP_ERR_INVALID_ARGUMENT, "the handle is not one that sp_region returned in this session", &
                stat, errmsg)
   end function known

   subroutine refuse(r, code, reason, stat, errmsg)
      type(region), intent(inout) :: r
      integer, intent(in) :: code
      character(len=*), intent(in) :: reason
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg

      r%refused = r%refused + 1
      call fail_in(r%name, code, reason, stat, errmsg)
   end subroutine refuse

   subroutine fail_in(name, code, reason, stat, errmsg)
      character(len=*), intent(in) :: name, reason
      integer, intent(in) :: code
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      character(len=SP_MAX_NAME + 128) :: message

      message = "region"
      call append_quoted(name, message)
      message(len_trim(message) + 1:) = ":"
      message(len_trim(message) + 2:) = reason
      call fail(code, message, stat, errmsg)
   end subroutine fail_in

   !> The names of the open regions, as many as fit.
   function open_regions(but_said) result(names)
      logical, intent(in) :: but_said
      character(len=4*SP_MAX_NAME) :: names
      integer :: id

      names = ""
      do id = 1, region_count
         associate (r => regions(id)%it)
            if (r%depth > 0 .or. r%refused > 0) then
               if (.not. (but_said .and. r%was_said)) call append_region(r, names)
            end if
         end associate
      end do
   end function open_regions

   !> Its name, and its file and line if they are known.
   subroutine append_region(r, message)
      type(region), intent(in) :: r
      character(len=*), intent(inout) :: message
      integer :: first, i

      call append_quoted(r%name, message)
      if (r%file == "") return
      first = len_trim(message) + 1
      message(first:) = " ("
      message(min(first + 2, len(message) + 1):) = r%file(max(1, len_trim(r%file) - 255):)
      do i = first, len_trim(message)
         if (ichar(message(i:i)) < ichar(" ")) message(i:i) = "?"
      end do
      if (r%line >= 0) message(len_trim(message) + 1:) = ":"
      do i = 9, 0, -1
         if (r%line < 10**i .and. (i > 0 .or. r%line < 0)) cycle
         message(len_trim(message) + 1:) = achar(iachar("0") + mod(int(r%line)/10**i, 10))
      end do
      message(len_trim(message) + 1:) = ")"
   end subroutine append_region

   !> Takes no memory from the heap, which may be what ran out, and keeps control characters off the terminal.
   subroutine append_quoted(name, message)
      character(len=*), intent(in) :: name
      character(len=*), intent(inout) :: message
      character(len=SP_MAX_NAME + 3) :: quoted
      integer :: i

      quoted = " '"
      call copy_as_utf8(name, quoted(3:SP_MAX_NAME + 2))
      do i = 3, len(quoted)
         if (ichar(quoted(i:i)) < ichar(" ")) quoted(i:i) = "?"
      end do
      quoted(len_trim(quoted) + 1:) = "'"
      message(len_trim(message) + 1:) = quoted
   end subroutine append_quoted
end module scope_profiler
