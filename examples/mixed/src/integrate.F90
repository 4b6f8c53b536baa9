#include "scope_profiler.inc"

!> The midpoint rule over [0, 1].
real(c_double) function integrate(intervals) bind(c)
   use, intrinsic :: iso_c_binding, only: c_double, c_int
   use scope_profiler
   implicit none
   integer(c_int), value :: intervals
   integer :: i

   interface
      real(c_double) function integrand(x) bind(c)
         import :: c_double
         real(c_double), value :: x
      end function integrand
   end interface

   SCOPE_BEGIN("integrate")
   integrate = 0
   do i = 1, intervals
      integrate = integrate + integrand((i - 0.5_c_double)/intervals)/intervals
   end do
   SCOPE_END("integrate")
end function integrate
