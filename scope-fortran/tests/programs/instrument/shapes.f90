! One procedure of each kind that Fortran has.
module shapes
   implicit none
   private
   public :: square, cube, depth, twice, sum_in_parallel

   type, public :: counter
      integer :: count = 0
   contains
      procedure :: bump
   end type counter

contains

   pure real function square(x)
      real, intent(in) :: x
      square = x*x
   end function square

   elemental real function cube(x)
      real, intent(in) :: x
      cube = x*x*x
   end function cube

   recursive integer function depth(n) result(levels) ! depth begins
      integer, intent(in) :: n
      levels = 1
      if (n == 1) return
      levels = levels + depth(n - 1)
   end function depth ! depth ends

   subroutine bump(self)
      class(counter), intent(inout) :: self
      self%count = self%count + 1
      call once(self%count)
   end subroutine bump

   subroutine once(total)
      integer, intent(inout) :: total
      call add()
   contains
      subroutine add()
         total = total + 1
      end subroutine add
   end subroutine once

   subroutine twice(total)
      integer, intent(inout) :: total
      call add()
      call add()
   contains
      subroutine add()
         total = total + nint(square(2.0))
      end subroutine add
   end subroutine twice

   real function sum_in_parallel() result(total)
      integer :: i
      total = 0
      !$omp parallel do num_threads(2) reduction(+:total)
      do i = 1, 10
         total = total + cube(real(i))
      end do
   end function sum_in_parallel
end module shapes

module halves
   implicit none
   interface
      module subroutine left(total)
         integer, intent(inout) :: total
      end subroutine left
      module subroutine right(total)
         integer, intent(inout) :: total
      end subroutine right
   end interface
end module halves

submodule(halves) left_half
contains
   module procedure left
      call helper(total)
   end procedure left

   subroutine helper(total) ! left's helper
      integer, intent(inout) :: total
      total = total + 1
   end subroutine helper
end submodule left_half

submodule(halves) right_half
contains
   module procedure right
      call helper(total)
      call helper(total)
   end procedure right

   subroutine helper(total) ! right's helper
      integer, intent(inout) :: total
      total = total + 2
   end subroutine helper
end submodule right_half

subroutine start(total)
   implicit none
   integer :: total
   total = 0
   entry resume(total)
   total = total + 1
end subroutine start
