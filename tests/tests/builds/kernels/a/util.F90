module util_a
#ifdef NEVER
   ! This would be a cycle.
   use legacy
#endif
   implicit none
   integer, parameter :: ONE = 1
end module util_a
