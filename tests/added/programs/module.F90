! Every new name of the module scope_profiler, with its keywords, and every new macro.
#include "scope_profiler.inc"
program added
   use scope_profiler, only: sp_adopt, sp_current_parent, sp_here, sp_parent, sp_release, sp_scope
   implicit none
   type(sp_parent) :: parent

   parent = sp_current_parent()
   call sp_adopt(parent=parent)
   call named_after_itself()
   call with_a_name()
   call sp_release(parent=parent)
contains
   subroutine named_after_itself()
      SCOPE_PROCEDURE()
   end subroutine

   subroutine with_a_name()
      SCOPE_PROCEDURE_AS("name")
   end subroutine
end program added
