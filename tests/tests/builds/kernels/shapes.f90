module shapes
   implicit none
   interface
      module function from_submodule() result(digit)
         integer :: digit
      end function from_submodule
   end interface
end module shapes
