! A library that manages its own profiling, as one written for scope-profiler would.
subroutine fortran_kernel() bind(c)
   use support
   implicit none
   interface
      subroutine c_kernel() bind(c)
      end subroutine c_kernel
   end interface
   integer :: id

   call sp_init('kernel', rank=5, stat=code, errmsg=text)
   call expect_status(SP_OK, 'init')
   id = sp_region('fortran')
   call expect(id == 1, 'handles from 1, whatever Rust registered')
   call sp_begin(id)
   call c_kernel()
   call sp_end(id)
   call record(sp_region('shared'), 1)
   call sp_reset(code, text)
   call expect_status(SP_OK, 'reset')
   call sp_finalize(code, text)
   call expect_status(SP_OK, 'finalize')
   call expect(sp_is_active(), 'the session of the host still active')
end subroutine fortran_kernel
