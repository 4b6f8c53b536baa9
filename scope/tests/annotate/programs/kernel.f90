! The Fortran half of mixed.rs.
subroutine kernel() bind(c)
  use scope_profiler
  implicit none
  interface
    subroutine callback() bind(c)
    end subroutine callback
  end interface
  integer :: region

  region = sp_region("kernel")
  call sp_begin(region)
  call callback()
  call sp_end(region)
end subroutine kernel
