subroutine through_fortran(callback, length) bind(c)
   use iso_c_binding, only: c_int
   implicit none
   interface
      subroutine callback() bind(c)
      end subroutine callback
   end interface
   integer(c_int), value :: length
   real, volatile :: automatic(length, length)
   automatic(1, 1) = 1
   call callback()
   automatic(1, 1) = 2
end subroutine through_fortran
