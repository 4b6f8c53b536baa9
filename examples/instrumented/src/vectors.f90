module vectors
   use iso_c_binding, only: dp => c_double
   implicit none
contains
   pure real(dp) function dot(a, b)
      real(dp), intent(in) :: a(:), b(:)
      dot = sum(a*b)
   end function dot

   pure function laplacian(u) result(v)
      real(dp), intent(in) :: u(:)
      real(dp) :: v(size(u))
      v = 2*u - eoshift(u, -1) - eoshift(u, 1)
   end function laplacian

   elemental real(dp) function plus_scaled(x, factor, y)
      real(dp), intent(in) :: x, factor, y
      plus_scaled = x + factor*y
   end function plus_scaled
end module vectors
