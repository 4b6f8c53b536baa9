! Each part gives one digit, so a wrong answer says which part went wrong.
#include "digits.h"

integer(c_int) function answer() bind(c)
   use, intrinsic :: iso_c_binding, only: c_int
   use shapes, only: from_submodule
   use legacy, only: FROM_FIXED_FORM
   !$ use util_b, only: count_threads
   implicit none
   character(len=8) :: text

   ! Formatted output needs the Fortran runtime.
   write (text, '(5i1)') from_submodule(), FROM_FIXED_FORM, count_threads(), FROM_HEADER, FROM_FLAG
   read (text, *) answer
end function answer
