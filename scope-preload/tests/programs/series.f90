program series
   implicit none
   print '(a, l1)', 'positive: ', harmonic(0.3) > 0
contains
   real(8) function harmonic(seconds)
      real, intent(in) :: seconds
      real :: now
      integer :: i
      harmonic = 0
      now = 0
      do while (now < seconds)
         do i = 1, 1000000
            harmonic = harmonic + 1d0/i
         end do
         call cpu_time(now)
      end do
   end function harmonic
end program series
