! Sums a series ten times, with no annotation. Its build instruments it.
program series
   implicit none
   real(8), external :: partial_sum
   real(8) :: total
   integer :: step

   do step = 1, 10
      total = partial_sum(100000*step)
   end do
   print '(f6.4)', sqrt(6*total)
end program series

real(8) function partial_sum(terms) result(total)
   implicit none
   integer, intent(in) :: terms
   integer :: i

   ! A procedure that is small enough to be inlined would be no region.
   if (terms < 1) write (*, '(a, i0)') 'there is no sum of this many terms: ', terms
   total = 0
   do i = 1, terms
      total = total + 1/real(i, 8)**2
   end do
end function partial_sum
