! Records one call of the region named by the first argument, and ends as the second says.
program standalone
   use, intrinsic :: iso_c_binding, only: c_char, c_int, c_null_char
   use scope_profiler
   implicit none
   character(len=200) :: name, ending
   integer :: status, i
   interface
      integer(c_int) function change_directory(path) bind(c, name="chdir")
         import :: c_char, c_int
         character(kind=c_char), intent(in) :: path(*)
      end function change_directory
   end interface

   call get_command_argument(1, name)
   call get_command_argument(2, ending)
   call sp_init("profile")
   call record()

   select case (ending)
   case ("stop")
      stop
   case ("error stop")
      error stop
   case ("flush, then stop")
      call sp_flush()
      call record()
      stop
   case ("move away")
      if (change_directory("elsewhere"//c_null_char) /= 0) error stop
      call sp_finalize()
   case ("fill the disk")
      call sp_flush()
      do i = 1, 100
         call record()
      end do
      call sp_finalize(stat=status)
      if (status /= SP_ERR_IO .or. .not. sp_is_active()) error stop
   case default
      call sp_finalize()
   end select

contains

   subroutine record()
      call sp_begin_name(name)
      call sp_end_name(name)
   end subroutine record
end program standalone
