! What the Fortran test programs share. It uses only the API that scope-profiler also has.
module support
   use, intrinsic :: iso_c_binding, only: c_char, c_int, c_long, c_null_char
   use, intrinsic :: iso_fortran_env, only: error_unit, int32, int64
   use scope_profiler
   implicit none

   !> The trace of `sp_init('t')`.
   character(len=*), parameter :: TRACE = 't_rank00000.spt'

   !> Passed to the calls under test as `stat` and `errmsg`.
   integer :: code = -1
   character(len=1024) :: text = 'unset'

   !> A region as a trace file has it.
   type :: saved_region
      character(len=:), allocatable :: file
      integer :: line = -1, calls = 0
      integer(int64), allocatable :: starts(:), ends(:)
   end type saved_region

   integer(c_int), parameter, private :: RLIMIT_AS = 9
   integer(c_long), private :: memory_limits(2)

   interface
      integer(c_int) function mkdir(path, mode) bind(c)
         import
         character(kind=c_char), intent(in) :: path(*)
         integer(c_int), value :: mode
      end function
      integer(c_int) function getpagesize() bind(c)
         import
      end function
      integer(c_int) function getrlimit(resource, limits) bind(c)
         import
         integer(c_int), value :: resource
         integer(c_long), intent(out) :: limits(2)
      end function
      integer(c_int) function setrlimit(resource, limits) bind(c)
         import
         integer(c_int), value :: resource
         integer(c_long), intent(in) :: limits(2)
      end function
   end interface

contains

   !> The name of the case to run.
   function chosen_case()
      character(len=200) :: chosen_case
      call get_command_argument(1, chosen_case)
   end function chosen_case

   subroutine expect(holds, what)
      logical, intent(in) :: holds
      character(len=*), intent(in) :: what
      if (holds) return
      write (error_unit, '(a)') 'expected: '//what
      error stop 99
   end subroutine expect

   !> Checks `code` and `text`, then spoils them, so that the next call has to set both.
   subroutine expect_status(wanted, what)
      integer, intent(in) :: wanted
      character(len=*), intent(in) :: what
      character(len=40) :: numbers
      write (numbers, '(a,i0,a,i0)') ' gives ', wanted, ', not ', code
      call expect(code == wanted, what//trim(numbers)//': '//trim(text))
      call expect((text == '') .eqv. (wanted == SP_OK), what//' has a message only if it fails')
      call expect(text /= 'unset' .and. index(text, c_null_char) == 0, what//' sets a plain message')
      code = -1
      text = 'unset'
   end subroutine expect_status

   !> Starts a session that writes TRACE, and returns the handle of the region `a`.
   integer function start()
      call sp_init('t')
      start = sp_region('a')
   end function start

   !> Records `count` calls of at least a microsecond each.
   subroutine record(id, count)
      integer, intent(in) :: id, count
      integer :: i
      do i = 1, count
         call sp_begin(id)
         call spin(1000)
         call sp_end(id)
      end do
   end subroutine record

   subroutine spin(ns)
      integer, intent(in) :: ns
      integer(int64) :: until
      until = sp_now_ns() + ns
      do while (sp_now_ns() < until)
      end do
   end subroutine spin

   integer function completed(id)
      integer, intent(in) :: id
      type(sp_region_stats) :: stats
      call sp_get_region_stats(id, stats)
      completed = int(stats%calls)
   end function completed

   logical function exists(path)
      character(len=*), intent(in) :: path
      inquire (file=path, exist=exists)
   end function exists

   subroutine make_directory(path)
      character(len=*), intent(in) :: path
      call expect(mkdir(path//c_null_char, int(o'700', c_int)) == 0, 'a new directory')
   end subroutine make_directory

   !> Lets the process grow by `bytes` at most.
   subroutine limit_memory(bytes)
      integer, intent(in) :: bytes
      integer(c_long) :: pages
      integer :: unit
      open (newunit=unit, file='/proc/self/statm', action='read')
      read (unit, *) pages
      close (unit)
      call expect(getrlimit(RLIMIT_AS, memory_limits) == 0, 'a readable limit')
      call expect(setrlimit(RLIMIT_AS, [pages*getpagesize() + bytes, memory_limits(2)]) == 0, 'a lower limit')
   end subroutine limit_memory

   subroutine lift_memory_limit()
      call expect(setrlimit(RLIMIT_AS, memory_limits) == 0, 'the old limit')
   end subroutine lift_memory_limit

   !> Reads a whole trace, checks its layout, and returns the region `name`: no calls if it is absent.
   type(saved_region) function saved(name, path, rank)
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: path
      integer, intent(in), optional :: rank
      character(len=8) :: magic
      character(len=:), allocatable :: found, file
      integer(int32) :: version, file_rank, line
      integer(int64) :: regions, calls, i, position, bytes
      integer(int64), allocatable :: starts(:), ends(:)
      integer :: unit

      allocate (file, source=TRACE)
      if (present(path)) file = path
      open (newunit=unit, file=file, access='stream', action='read', status='old')
      read (unit) magic, version, file_rank, regions
      call expect(magic == 'SCOPEPRF' .and. version == 2, 'a trace of version 2')
      if (present(rank)) call expect(file_rank == rank, 'the rank in the header')
      do i = 1, regions
         call read_text(unit, found)
         call read_text(unit, file)
         read (unit) line, calls
         call expect(calls > 0, 'no region without calls')
         allocate (starts(calls), ends(calls))
         read (unit) starts, ends
         call expect(all(starts <= ends), 'no call that ends before it starts')
         if (len(found) == len(name) .and. found == name) then
            call expect(saved%calls == 0, 'each name once')
            saved%file = file
            saved%line = line
            saved%calls = int(calls)
            saved%starts = starts
            saved%ends = ends
         end if
         deallocate (starts, ends)
      end do
      inquire (unit, pos=position, size=bytes)
      call expect(position == bytes + 1, 'nothing after the last region')
      close (unit)
   end function saved

   integer function saved_calls(name, path, rank)
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: path
      integer, intent(in), optional :: rank
      type(saved_region) :: region
      region = saved(name, path, rank)
      saved_calls = region%calls
   end function saved_calls

   subroutine read_text(unit, found)
      integer, intent(in) :: unit
      character(len=:), allocatable, intent(out) :: found
      integer(int32) :: bytes
      read (unit) bytes
      allocate (character(len=bytes) :: found)
      read (unit) found
   end subroutine read_text

end module support
