! The numerical kernels. A field is n by n interior points, and is zero on the boundary around them.
#include "scope_profiler.inc"

module heat_kernels
   use, intrinsic :: iso_c_binding, only: c_double, c_int
   use scope_profiler
   implicit none
   private

   interface
      !> In Rust: the exact solution at `time`.
      subroutine heat_exact(n, time, u) bind(c)
         import :: c_double, c_int
         integer(c_int), value :: n
         real(c_double), value :: time
         real(c_double), intent(out) :: u(n, n)
      end subroutine heat_exact
   end interface

contains

   !> v = u - weight * (the five-point Laplacian of u, on a grid of unit spacing)
   subroutine heat_stencil(n, weight, u, v) bind(c)
      integer(c_int), value :: n
      real(c_double), value :: weight
      real(c_double), intent(in) :: u(n, n)
      real(c_double), intent(out) :: v(n, n)
      type(sp_parent) :: stencil
      integer :: j

      SCOPE_BEGIN("stencil")
      stencil = sp_current_parent()
      !$omp parallel
      call sp_adopt(stencil)
      SCOPE_BEGIN("stencil_columns")
      !$omp do schedule(static)
      do j = 1, n
         v(:, j) = (1 + 4*weight)*u(:, j)
         v(2:, j) = v(2:, j) - weight*u(:n - 1, j)
         v(:n - 1, j) = v(:n - 1, j) - weight*u(2:, j)
         if (j > 1) v(:, j) = v(:, j) - weight*u(:, j - 1)
         if (j < n) v(:, j) = v(:, j) - weight*u(:, j + 1)
      end do
      !$omp end do nowait
      SCOPE_END("stencil_columns")
      call sp_release(stencil)
      !$omp end parallel
      SCOPE_END("stencil")
   end subroutine heat_stencil

   real(c_double) function heat_dot(n, x, y) bind(c)
      integer(c_int), value :: n
      real(c_double), intent(in) :: x(n, n), y(n, n)

      SCOPE_BEGIN("dot")
      heat_dot = sum(x*y)
      SCOPE_END("dot")
   end function heat_dot

   !> y = a x + b y
   subroutine heat_axpby(n, a, x, b, y) bind(c)
      integer(c_int), value :: n
      real(c_double), value :: a, b
      real(c_double), intent(in) :: x(n, n)
      real(c_double), intent(inout) :: y(n, n)

      SCOPE_BEGIN("axpby")
      y = a*x + b*y
      SCOPE_END("axpby")
   end subroutine heat_axpby

   !> The largest difference between u and the exact solution, as a share of the exact peak.
   real(c_double) function heat_error(n, time, u) bind(c)
      integer(c_int), value :: n
      real(c_double), value :: time
      real(c_double), intent(in) :: u(n, n)
      real(c_double), allocatable :: exact(:, :)

      SCOPE_BEGIN("compare")
      allocate (exact(n, n))
      call heat_exact(n, time, exact)
      heat_error = maxval(abs(u - exact))/maxval(exact)
      SCOPE_END("compare")
   end function heat_error
end module heat_kernels
