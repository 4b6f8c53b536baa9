! The Fortran interface of the scope profiler: plain Fortran 2008 over the C functions of scope.h.
! Link libscope_fortran.a.
!
! The module holds no state. Every procedure is `recursive`, which keeps its variables on the stack
! under any compiler flags, so any thread may call it. Integers cross to C as 64 bits, so the size
! of the default integer does not matter.
module scope_profiler
   use, intrinsic :: iso_c_binding, only: c_char, c_double, c_f_pointer, c_int, c_int32_t, c_int64_t, c_loc, &
                                          c_null_char, c_null_ptr, c_ptr, c_size_t
   use, intrinsic :: iso_fortran_env, only: int16, int32, int64, output_unit, real32, real64, real128
   implicit none
   private

   public :: sp_init, sp_flush, sp_reset, sp_finalize, sp_is_active, sp_now_ns
   public :: sp_region, sp_begin, sp_end, sp_begin_name, sp_end_name, sp_begin_at, sp_end_at
   public :: sp_get_region_stats, sp_num_calls, sp_here
   public :: sp_current_parent, sp_adopt, sp_release
   public :: sp_frame_begin, sp_frame_end, sp_frame_set, sp_frame_set_elapsed, sp_frame_set_heap
   public :: sp_record_time, sp_assign_time, sp_declare_scalars, sp_declare_paths, sp_print_report

   integer, parameter, public :: SP_OK = 0
   integer, parameter, public :: SP_ERR_INACTIVE = 1
   integer, parameter, public :: SP_ERR_NO_CLOCK = 2
   integer, parameter, public :: SP_ERR_NO_MEMORY = 3
   integer, parameter, public :: SP_ERR_IO = 4
   integer, parameter, public :: SP_ERR_UNMATCHED_END = 5
   integer, parameter, public :: SP_ERR_OPEN_SCOPES = 6
   integer, parameter, public :: SP_ERR_INVALID_ARGUMENT = 7
   integer, parameter, public :: SP_ERR_DEPTH = 8

   !> Longer names are cut at the last whole character within this many bytes.
   integer, parameter, public :: SP_MAX_NAME = 128
   !> Open calls of one region on one thread.
   integer, parameter, public :: SP_MAX_DEPTH = 64

   ! Four bytes, unless a flag such as -freal-4-real-8 would make the generic procedures ambiguous.
   integer, parameter :: SHORT_INTEGER = merge(int32, int16, kind(0_int32) /= kind(0_int64))
   integer, parameter :: SHORT_REAL = merge(real32, real128, kind(0.0_real32) /= kind(0.0_real64))

   integer(c_int64_t), parameter :: LAUNCHER_RANK = -huge(0_c_int64_t), UNKNOWN_LINE = -1
   !> The flag for the opposite of each is twice as large.
   integer(c_int), parameter :: REPORT_ASCII = 1, REPORT_BY_TIME = 4, REPORT_EXCLUSIVE = 16

   !> The completed calls of a region, on all threads, in inclusive nanoseconds.
   type, public :: sp_region_stats
      integer(int64) :: calls = 0, total_ns = 0, min_ns = 0, max_ns = 0
   end type sp_region_stats

   !> A call that other threads can work for. It may be copied, and may outlast the call.
   type, public :: sp_parent
      private
      integer(c_int64_t) :: words(4) = 0
   end type sp_parent

   !> Ends its call when it goes out of scope. Beginning again ends the call before.
   type, public :: sp_scope
      private
      integer(c_int64_t) :: call = 0
   contains
      private
      procedure :: guard_begin_id, guard_begin_name, guard_assign
      generic, public :: begin => guard_begin_id, guard_begin_name
      generic, public :: assignment(=) => guard_assign
      procedure, public :: begin_here => guard_begin_here
      procedure, public :: end => guard_end
      final :: guard_drop
   end type sp_scope

   interface sp_frame_begin
      module procedure frame_begin_int32, frame_begin_int64
   end interface sp_frame_begin

   interface sp_frame_set
      module procedure frame_set_real64, frame_set_real32, frame_set_int32, frame_set_int64
   end interface sp_frame_set

   interface sp_frame_set_heap
      module procedure frame_set_heap_int32, frame_set_heap_int64, frame_set_heap_int64_int32, frame_set_heap_int32_int64
   end interface sp_frame_set_heap

   interface sp_record_time
      module procedure record_time_real64, record_time_real32
   end interface sp_record_time

   interface sp_assign_time
      module procedure assign_time_real64, assign_time_real32
   end interface sp_assign_time

   ! scope.h, in its order.
   interface
      type(c_ptr) function scope_last_error() bind(c)
         import
      end function
      integer(c_int) function scope_warn(status) bind(c)
         import
         integer(c_int), value :: status
      end function

      integer(c_int) function scope_try_init(prefix, prefix_length, rank) bind(c)
         import
         character(kind=c_char), intent(in) :: prefix(*)
         integer(c_size_t), value :: prefix_length
         integer(c_int64_t), value :: rank
      end function
      integer(c_int) function scope_try_flush() bind(c)
         import
      end function
      integer(c_int) function scope_try_reset() bind(c)
         import
      end function
      integer(c_int) function scope_try_finalize() bind(c)
         import
      end function
      integer(c_int) function scope_is_active() bind(c)
         import
      end function
      integer(c_int64_t) function scope_now_ns() bind(c)
         import
      end function

      integer(c_int) function scope_try_region(name, name_length, file, file_length, line, region) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*), file(*)
         integer(c_size_t), value :: name_length, file_length
         integer(c_int64_t), value :: line
         integer(c_int64_t), intent(out) :: region
      end function
      integer(c_int) function scope_try_begin(region) bind(c)
         import
         integer(c_int64_t), value :: region
      end function
      integer(c_int) function scope_try_end(region) bind(c)
         import
         integer(c_int64_t), value :: region
      end function
      integer(c_int) function scope_try_begin_name(name, name_length) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_size_t), value :: name_length
      end function
      integer(c_int) function scope_try_end_name(name, name_length) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_size_t), value :: name_length
      end function
      integer(c_int) function scope_try_get_stats(region, stats) bind(c)
         import
         integer(c_int64_t), value :: region
         integer(c_int64_t), intent(out) :: stats(4)
      end function
      subroutine scope_begin(region) bind(c)
         import
         integer(c_int64_t), value :: region
      end subroutine
      subroutine scope_end(region) bind(c)
         import
         integer(c_int64_t), value :: region
      end subroutine
      integer(c_int64_t) function scope_num_calls(region) bind(c)
         import
         integer(c_int64_t), value :: region
      end function

      subroutine scope_get_parent(parent) bind(c)
         import
         integer(c_int64_t), intent(out) :: parent(4)
      end subroutine
      subroutine scope_adopt(parent) bind(c)
         import
         integer(c_int64_t), intent(in) :: parent(4)
      end subroutine
      subroutine scope_release(parent) bind(c)
         import
         integer(c_int64_t), intent(in) :: parent(4)
      end subroutine

      integer(c_int) function scope_try_frame_begin(step) bind(c)
         import
         integer(c_int64_t), value :: step
      end function
      integer(c_int) function scope_try_frame_end() bind(c)
         import
      end function
      integer(c_int) function scope_try_frame_set(name, name_length, value) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_size_t), value :: name_length
         real(c_double), value :: value
      end function
      integer(c_int) function scope_try_frame_set_elapsed(name, name_length) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_size_t), value :: name_length
      end function
      integer(c_int) function scope_try_frame_set_heap(model_bytes, secondary_bytes) bind(c)
         import
         integer(c_int64_t), value :: model_bytes, secondary_bytes
      end function
      integer(c_int) function scope_try_record_time(path, path_length, seconds) bind(c)
         import
         character(kind=c_char), intent(in) :: path(*)
         integer(c_size_t), value :: path_length
         real(c_double), value :: seconds
      end function
      integer(c_int) function scope_try_assign_time(path, path_length, seconds) bind(c)
         import
         character(kind=c_char), intent(in) :: path(*)
         integer(c_size_t), value :: path_length
         real(c_double), value :: seconds
      end function
      integer(c_int) function scope_try_declare_scalars(names, lengths, count) bind(c)
         import
         type(c_ptr), intent(in) :: names(*)
         integer(c_size_t), intent(in) :: lengths(*)
         integer(c_size_t), value :: count
      end function
      integer(c_int) function scope_try_declare_paths(paths, lengths, count, with_defaults) bind(c)
         import
         type(c_ptr), intent(in) :: paths(*)
         integer(c_size_t), intent(in) :: lengths(*)
         integer(c_size_t), value :: count
         integer(c_int), value :: with_defaults
      end function

      integer(c_int) function scope_try_report(title, title_length, denominator, denominator_length, &
                                               flags, table, table_length) bind(c)
         import
         character(kind=c_char), intent(in) :: title(*), denominator(*)
         integer(c_size_t), value :: title_length, denominator_length
         integer(c_int), value :: flags
         type(c_ptr), intent(out) :: table
         integer(c_size_t), intent(out) :: table_length
      end function
      integer(c_int) function scope_report_failed(cause, cause_length) bind(c)
         import
         character(kind=c_char), intent(in) :: cause(*)
         integer(c_size_t), value :: cause_length
      end function

      integer(c_int64_t) function scope_begin_at(name, name_length, file, file_length, line) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*), file(*)
         integer(c_size_t), value :: name_length, file_length
         integer(c_int64_t), value :: line
      end function
      !> The address of its own call, for SCOPE_PROCEDURE.
      integer(c_size_t) function sp_here() bind(c, name='scope_here')
         import
      end function
      integer(c_int64_t) function scope_begin_here(here, file, file_length, line) bind(c)
         import
         character(kind=c_char), intent(in) :: file(*)
         integer(c_size_t), value :: here, file_length
         integer(c_int64_t), value :: line
      end function
      subroutine scope_end_at(name, name_length, file, file_length, line) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*), file(*)
         integer(c_size_t), value :: name_length, file_length
         integer(c_int64_t), value :: line
      end subroutine
      integer(c_int64_t) function scope_enter(region) bind(c)
         import
         integer(c_int64_t), value :: region
      end function
      subroutine scope_leave(call) bind(c)
         import
         integer(c_int64_t), value :: call
      end subroutine
   end interface

contains

   ! ---- The session ----

   !> Starts a session that writes <prefix>_rank<NNNNN>.spt, or joins the one of a Rust host.
   recursive subroutine sp_init(prefix, rank, stat, errmsg)
      character(len=*), intent(in) :: prefix
      integer, intent(in), optional :: rank
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer(c_int64_t) :: chosen
      chosen = LAUNCHER_RANK
      if (present(rank)) chosen = max(int(rank, c_int64_t), LAUNCHER_RANK + 1)
      call conclude(scope_try_init(prefix, length(prefix), chosen), stat, errmsg)
   end subroutine sp_init

   !> Saves the completed calls and goes on recording.
   recursive subroutine sp_flush(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_flush(), stat, errmsg)
   end subroutine sp_flush

   !> Forgets the measurements and keeps the handles. Refused while a call is open.
   recursive subroutine sp_reset(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_reset(), stat, errmsg)
   end subroutine sp_reset

   !> Saves the completed calls and stops. After a failed write it can be called again.
   recursive subroutine sp_finalize(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_finalize(), stat, errmsg)
   end subroutine sp_finalize

   !> Whether calls are being recorded.
   recursive logical function sp_is_active()
      sp_is_active = scope_is_active() /= 0
   end function sp_is_active

   !> Nanoseconds on the clock of the trace.
   recursive integer(int64) function sp_now_ns()
      sp_now_ns = scope_now_ns()
   end function sp_now_ns

   ! ---- Regions ----

   !> The handle of `name` in this session, or 0 on failure.
   recursive integer function sp_region(name, file, line, stat, errmsg)
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: file
      integer, intent(in), optional :: line
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer(c_int64_t) :: region
      integer(c_int) :: status
      if (present(file)) then
         status = scope_try_region(name, length(name), file, length(file), given(line, UNKNOWN_LINE), region)
      else
         status = scope_try_region(name, length(name), '', 0_c_size_t, UNKNOWN_LINE, region)
      end if
      call conclude(status, stat, errmsg)
      sp_region = int(region)
   end function sp_region

   !> Begins a call. One that is refused still needs its end.
   recursive subroutine sp_begin(id, stat, errmsg)
      integer, intent(in) :: id
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      ! The usual branch is a tail call, and so needs no stack frame.
      if (present(stat) .or. present(errmsg)) then
         call conclude(scope_try_begin(int(id, c_int64_t)), stat, errmsg)
      else
         call scope_begin(int(id, c_int64_t))
      end if
   end subroutine sp_begin

   !> Ends this thread's innermost call of the region.
   recursive subroutine sp_end(id, stat, errmsg)
      integer, intent(in) :: id
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      if (present(stat) .or. present(errmsg)) then
         call conclude(scope_try_end(int(id, c_int64_t)), stat, errmsg)
      else
         call scope_end(int(id, c_int64_t))
      end if
   end subroutine sp_end

   !> sp_begin by name, at the price of a look-up.
   recursive subroutine sp_begin_name(name, stat, errmsg)
      character(len=*), intent(in) :: name
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_begin_name(name, length(name)), stat, errmsg)
   end subroutine sp_begin_name

   !> sp_end by name.
   recursive subroutine sp_end_name(name, stat, errmsg)
      character(len=*), intent(in) :: name
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_end_name(name, length(name)), stat, errmsg)
   end subroutine sp_end_name

   !> What SCOPE_BEGIN expands to. `file` is recognised by its address.
   recursive subroutine sp_begin_at(name, file, line)
      character(len=*), intent(in) :: name, file
      integer, intent(in) :: line
      integer(c_int64_t) :: call
      call = scope_begin_at(name, length(name), file, length(file), int(line, c_int64_t))
   end subroutine sp_begin_at

   !> What SCOPE_END expands to.
   recursive subroutine sp_end_at(name, file, line)
      character(len=*), intent(in) :: name, file
      integer, intent(in) :: line
      call scope_end_at(name, length(name), file, length(file), int(line, c_int64_t))
   end subroutine sp_end_at

   !> Still answers after sp_finalize.
   recursive subroutine sp_get_region_stats(id, stats, stat, errmsg)
      integer, intent(in) :: id
      type(sp_region_stats), intent(out) :: stats
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer(c_int64_t) :: fields(4)
      call conclude(scope_try_get_stats(int(id, c_int64_t), fields), stat, errmsg)
      stats = sp_region_stats(fields(1), fields(2), fields(3), fields(4))
   end subroutine sp_get_region_stats

   !> The calls begun so far, open ones included.
   recursive integer(int64) function sp_num_calls(id)
      integer, intent(in) :: id
      sp_num_calls = scope_num_calls(int(id, c_int64_t))
   end function sp_num_calls

   ! ---- Guards ----

   recursive subroutine guard_begin_id(self, id)
      class(sp_scope), intent(inout) :: self
      integer, intent(in) :: id
      call guard_end(self)
      self%call = scope_enter(int(id, c_int64_t))
   end subroutine guard_begin_id

   recursive subroutine guard_begin_name(self, name, file, line)
      class(sp_scope), intent(inout) :: self
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: file
      integer, intent(in), optional :: line
      call guard_end(self)
      if (present(file)) then
         self%call = scope_begin_at(name, length(name), file, length(file), given(line, UNKNOWN_LINE))
      else
         self%call = scope_begin_at(name, length(name), '', 0_c_size_t, UNKNOWN_LINE)
      end if
   end subroutine guard_begin_name

   !> Begins a call that is named after the procedure that sp_here was called in.
   recursive subroutine guard_begin_here(self, here, file, line)
      class(sp_scope), intent(inout) :: self
      integer(c_size_t), intent(in) :: here
      character(len=*), intent(in) :: file
      integer, intent(in) :: line
      call guard_end(self)
      self%call = scope_begin_here(here, file, length(file), int(line, c_int64_t))
   end subroutine guard_begin_here

   recursive subroutine guard_end(self)
      class(sp_scope), intent(inout) :: self
      if (self%call /= 0) call scope_leave(self%call)
      self%call = 0
   end subroutine guard_end

   recursive subroutine guard_drop(self)
      type(sp_scope), intent(inout) :: self
      call guard_end(self)
   end subroutine guard_drop

   !> A copy holds no call, or the call would be ended twice.
   recursive subroutine guard_assign(self, other)
      class(sp_scope), intent(inout) :: self
      type(sp_scope), intent(in) :: other
      if (self%call /= other%call) call guard_end(self)
   end subroutine guard_assign

   ! ---- Parents across threads ----

   !> This thread's innermost open call, or the parent that it has adopted since that began.
   recursive function sp_current_parent() result(parent)
      type(sp_parent) :: parent
      call scope_get_parent(parent%words)
   end function sp_current_parent

   !> Until sp_release, this thread's calls nest in `parent`. One of another session is ignored.
   recursive subroutine sp_adopt(parent)
      type(sp_parent), intent(in) :: parent
      call scope_adopt(parent%words)
   end subroutine sp_adopt

   recursive subroutine sp_release(parent)
      type(sp_parent), intent(in) :: parent
      call scope_release(parent%words)
   end subroutine sp_release

   ! ---- Frames ----

   !> Begins the frame of one time step.
   recursive subroutine frame_begin_int64(step, stat, errmsg)
      integer(int64), intent(in) :: step
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_frame_begin(step), stat, errmsg)
   end subroutine frame_begin_int64

   recursive subroutine frame_begin_int32(step, stat, errmsg)
      integer(SHORT_INTEGER), intent(in) :: step
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call frame_begin_int64(int(step, int64), stat, errmsg)
   end subroutine frame_begin_int32

   !> Ends the open frame.
   recursive subroutine sp_frame_end(stat, errmsg)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_frame_end(), stat, errmsg)
   end subroutine sp_frame_end

   !> Sets a scalar of the open frame.
   recursive subroutine frame_set_real64(name, value, stat, errmsg)
      character(len=*), intent(in) :: name
      real(real64), intent(in) :: value
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_frame_set(name, length(name), value), stat, errmsg)
   end subroutine frame_set_real64

   recursive subroutine frame_set_real32(name, value, stat, errmsg)
      character(len=*), intent(in) :: name
      real(SHORT_REAL), intent(in) :: value
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call frame_set_real64(name, widened(value), stat, errmsg)
   end subroutine frame_set_real32

   !> Converts without raising a flag, as a subnormal number or a signalling NaN would.
   recursive real(real64) function widened(value)
      real(SHORT_REAL), intent(in) :: value
      integer(c_int32_t) :: bits
      bits = transfer(value, bits)
      if (storage_size(value) /= 32 .or. all(ibits(bits, 23, 8) /= [0, 255])) then
         widened = real(value, real64)
      else if (btest(bits, 23)) then
         widened = transfer(-1_c_int64_t, 0.0_c_double)
      else
         widened = real(merge(-1, 1, bits < 0)*ibits(bits, 0, 23), real64)*2.0_real64**(-149)
      end if
   end function widened

   recursive subroutine frame_set_int32(name, value, stat, errmsg)
      character(len=*), intent(in) :: name
      integer(SHORT_INTEGER), intent(in) :: value
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call frame_set_real64(name, real(value, real64), stat, errmsg)
   end subroutine frame_set_int32

   recursive subroutine frame_set_int64(name, value, stat, errmsg)
      character(len=*), intent(in) :: name
      integer(int64), intent(in) :: value
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      integer(int64) :: step
      ! Rounding would raise a flag, so the bits that do not fit are cut off first.
      step = shiftl(1_int64, max(0, 11 - leadz(merge(not(value), value, value < 0))))
      call frame_set_real64(name, real(value/step*step, real64), stat, errmsg)
   end subroutine frame_set_int64

   !> Sets a scalar to the seconds since the frame began.
   recursive subroutine sp_frame_set_elapsed(name, stat, errmsg)
      character(len=*), intent(in) :: name
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_frame_set_elapsed(name, length(name)), stat, errmsg)
   end subroutine sp_frame_set_elapsed

   !> Sets the two heap figures of the open frame.
   recursive subroutine frame_set_heap_int64(model_bytes, secondary_bytes, stat, errmsg)
      integer(int64), intent(in) :: model_bytes, secondary_bytes
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_frame_set_heap(model_bytes, secondary_bytes), stat, errmsg)
   end subroutine frame_set_heap_int64

   recursive subroutine frame_set_heap_int32(model_bytes, secondary_bytes, stat, errmsg)
      integer(SHORT_INTEGER), intent(in) :: model_bytes, secondary_bytes
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call frame_set_heap_int64(int(model_bytes, int64), int(secondary_bytes, int64), stat, errmsg)
   end subroutine frame_set_heap_int32

   recursive subroutine frame_set_heap_int64_int32(model_bytes, secondary_bytes, stat, errmsg)
      integer(int64), intent(in) :: model_bytes
      integer(SHORT_INTEGER), intent(in) :: secondary_bytes
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call frame_set_heap_int64(model_bytes, int(secondary_bytes, int64), stat, errmsg)
   end subroutine frame_set_heap_int64_int32

   recursive subroutine frame_set_heap_int32_int64(model_bytes, secondary_bytes, stat, errmsg)
      integer(SHORT_INTEGER), intent(in) :: model_bytes
      integer(int64), intent(in) :: secondary_bytes
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call frame_set_heap_int64(int(model_bytes, int64), secondary_bytes, stat, errmsg)
   end subroutine frame_set_heap_int32_int64

   !> Adds time that was measured elsewhere to a path of the open frame.
   recursive subroutine record_time_real64(path, seconds, stat, errmsg)
      character(len=*), intent(in) :: path
      real(real64), intent(in) :: seconds
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_record_time(path, length(path), seconds), stat, errmsg)
   end subroutine record_time_real64

   recursive subroutine record_time_real32(path, seconds, stat, errmsg)
      character(len=*), intent(in) :: path
      real(SHORT_REAL), intent(in) :: seconds
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call record_time_real64(path, widened(seconds), stat, errmsg)
   end subroutine record_time_real32

   !> Overwrites the time of a path in the open frame.
   recursive subroutine assign_time_real64(path, seconds, stat, errmsg)
      character(len=*), intent(in) :: path
      real(real64), intent(in) :: seconds
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call conclude(scope_try_assign_time(path, length(path), seconds), stat, errmsg)
   end subroutine assign_time_real64

   recursive subroutine assign_time_real32(path, seconds, stat, errmsg)
      character(len=*), intent(in) :: path
      real(SHORT_REAL), intent(in) :: seconds
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      call assign_time_real64(path, widened(seconds), stat, errmsg)
   end subroutine assign_time_real32

   !> Replaces the default list of scalars.
   recursive subroutine sp_declare_scalars(names, stat, errmsg)
      character(len=*), intent(in), target :: names(:)
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      type(c_ptr) :: starts(size(names))
      integer(c_size_t) :: lengths(size(names))
      call locate(names, starts, lengths)
      call conclude(scope_try_declare_scalars(starts, lengths, size(names, kind=c_size_t)), stat, errmsg)
   end subroutine sp_declare_scalars

   !> Lists paths that the export has even if they are never timed.
   recursive subroutine sp_declare_paths(paths, with_defaults, stat, errmsg)
      character(len=*), intent(in), target :: paths(:)
      logical, intent(in), optional :: with_defaults
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      type(c_ptr) :: starts(size(paths))
      integer(c_size_t) :: lengths(size(paths))
      integer(c_int) :: defaults
      call locate(paths, starts, lengths)
      defaults = 1
      if (present(with_defaults)) defaults = merge(1_c_int, 0_c_int, with_defaults)
      call conclude(scope_try_declare_paths(starts, lengths, size(paths, kind=c_size_t), defaults), stat, errmsg)
   end subroutine sp_declare_paths

   ! ---- The timer table ----

   !> Prints the table of the frames so far. `denominator` names the scalar whose sum is 100%.
   recursive subroutine sp_print_report(title, ascii, sort_by_time, exclusive, denominator, unit, stat, errmsg)
      character(len=*), intent(in), optional :: title, denominator
      logical, intent(in), optional :: ascii, sort_by_time, exclusive
      integer, intent(in), optional :: unit
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      character(kind=c_char), pointer :: table(:)
      type(c_ptr) :: start
      integer(c_size_t) :: bytes
      integer(c_int) :: flags, status

      flags = flag(ascii, REPORT_ASCII) + flag(sort_by_time, REPORT_BY_TIME) + flag(exclusive, REPORT_EXCLUSIVE)

      if (present(title)) then
         call ask_for_table(title)
      else
         call ask_for_table('')
      end if
      if (status == SP_OK) then
         ! Fortran writes the table, so that it keeps its place among the program's buffered output.
         call c_f_pointer(start, table, [bytes])
         status = write_lines(int(given(unit, int(output_unit, c_int64_t))), table)
      end if
      call conclude(status, stat, errmsg)

   contains

      !> Copies no text: an assignment that finds no memory would crash.
      recursive subroutine ask_for_table(heading)
         character(len=*), intent(in) :: heading
         if (present(denominator)) then
            status = scope_try_report(heading, length(heading), denominator, length(denominator), flags, start, bytes)
         else
            status = scope_try_report(heading, length(heading), '', 0_c_size_t, flags, start, bytes)
         end if
      end subroutine ask_for_table
   end subroutine sp_print_report

   recursive integer(c_int) function write_lines(unit, text) result(status)
      integer, intent(in) :: unit
      character(kind=c_char), intent(in) :: text(:)
      character(len=256) :: cause
      integer :: first, i, failed
      status = SP_OK
      first = 1
      do i = 1, size(text)
         if (text(i) /= new_line(text)) cycle
         write (unit, '(*(a))', iostat=failed, iomsg=cause) text(first:i - 1)
         if (failed /= 0) then
            status = scope_report_failed(cause, length(cause))
            return
         end if
         first = i + 1
      end do
   end function write_lines

   ! ---- Arguments ----

   !> Hands a status to the caller, or explains a failure on stderr if the caller did not ask.
   recursive subroutine conclude(status, stat, errmsg)
      integer(c_int), value :: status
      integer, intent(out), optional :: stat
      character(len=*), intent(out), optional :: errmsg
      character(kind=c_char), pointer :: message(:)
      integer :: i
      if (present(stat)) stat = status
      if (present(errmsg)) errmsg = ''
      if (status == SP_OK) return
      if (present(errmsg)) then
         call c_f_pointer(scope_last_error(), message, [len(errmsg)])
         do i = 1, len(errmsg)
            if (message(i) == c_null_char) exit
            errmsg(i:i) = message(i)
         end do
      else if (.not. present(stat)) then
         status = scope_warn(status)
      end if
   end subroutine conclude

   !> len_trim, without a call into the runtime for the usual text that has no padding.
   recursive integer(c_size_t) function length(text)
      character(len=*), intent(in) :: text
      length = len(text, c_size_t)
      if (length == 0) return
      if (iachar(text(length:length)) == iachar(' ')) length = len_trim(text, c_size_t)
   end function length

   recursive subroutine locate(texts, starts, lengths)
      character(len=*), intent(in), target :: texts(:)
      type(c_ptr), intent(out) :: starts(:)
      integer(c_size_t), intent(out) :: lengths(:)
      integer :: i
      do i = 1, size(texts)
         lengths(i) = length(texts(i))
         starts(i) = c_null_ptr
         if (lengths(i) > 0) starts(i) = c_loc(texts(i)(1:1))
      end do
   end subroutine locate

   recursive integer(c_int64_t) function given(number, otherwise)
      integer, intent(in), optional :: number
      integer(c_int64_t), intent(in) :: otherwise
      given = otherwise
      if (present(number)) given = number
   end function given

   recursive integer(c_int) function flag(option, on)
      logical, intent(in), optional :: option
      integer(c_int), intent(in) :: on
      flag = 0
      if (present(option)) flag = merge(on, on + on, option)
   end function flag

end module scope_profiler
