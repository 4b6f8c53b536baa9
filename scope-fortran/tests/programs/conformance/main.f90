! The conformance suite: what any `module scope_profiler` must do. Runs the case its argument names.
program conformance
   use support
   implicit none
   interface
      logical function session_cases(name)
         character(len=*), intent(in) :: name
      end function
      logical function error_cases(name)
         character(len=*), intent(in) :: name
      end function
      logical function snapshot_cases(name)
         character(len=*), intent(in) :: name
      end function
      logical function region_cases(name)
         character(len=*), intent(in) :: name
      end function
   end interface

   if (session_cases(chosen_case())) then
   else if (error_cases(chosen_case())) then
   else if (snapshot_cases(chosen_case())) then
   else
      call expect(region_cases(chosen_case()), 'a known case')
   end if
end program conformance
