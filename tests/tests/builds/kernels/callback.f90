! Stands in for answer.F90. It passes an internal procedure that needs its host's variables.
integer(c_int) function answer() bind(c)
   use, intrinsic :: iso_c_binding, only: c_int
   implicit none
   external :: twice

   answer = 40
   call twice(add_one)
contains
   subroutine add_one()
      answer = answer + 1
   end subroutine add_one
end function answer

subroutine twice(work)
   implicit none
   external :: work

   call work()
   call work()
end subroutine twice
