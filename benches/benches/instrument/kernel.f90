! A function of about 4 ns, which its callers cannot inline.
real(8) function apart(x)
   implicit none
   real(8), intent(in) :: x
   apart = sqrt(x*x + 1.0d0)/(x + 2.0d0)
end function apart
