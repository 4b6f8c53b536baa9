! Prints the nanoseconds of one turn of the loop that its arguments name.
module small
   implicit none
contains
   pure real(8) function flux(left, right)
      real(8), intent(in) :: left, right
      flux = 0.25d0*(right - left)
   end function flux

   pure real(8) function relaxed(left, middle, right)
      real(8), intent(in) :: left, middle, right
      relaxed = middle + flux(middle, right) - flux(left, middle)
   end function relaxed

   subroutine sweep(from, to)
      real(8), intent(in) :: from(0:1001)
      real(8), intent(inout) :: to(0:1001)
      integer :: i
      do i = 1, 1000
         to(i) = relaxed(from(i - 1), from(i), from(i + 1))
      end do
   end subroutine sweep
end module small

program loops
   use small
   implicit none
   real(8), external :: apart
   real(8) :: a(0:1001), b(0:1001), total
   integer(8) :: start, finish, rate
   integer :: turns, i
   character(len=16) :: loop, text

   call get_command_argument(1, loop)
   call get_command_argument(2, text)
   read (text, *) turns
   a = [(real(i*i, 8), i=0, 1001)]
   b = a
   total = 0
   call system_clock(start, rate)
   if (loop == 'inlined') then
      do i = 1, turns/2000
         call sweep(a, b)
         call sweep(b, a)
      end do
   else
      do i = 1, turns
         total = total + apart(real(i, 8))
      end do
   end if
   call system_clock(finish)
   print *, 1d9*real(finish - start, 8)/real(rate, 8)/turns, total + a(500)
end program loops
