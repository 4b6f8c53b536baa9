! Solves -u'' = 1 on (0, 1), with u = 0 at both ends, by conjugate gradients.
module poisson
   use iso_c_binding, only: c_int
   use vectors
   implicit none
contains
   subroutine solve(n, u) bind(c, name='poisson_solve')
      integer(c_int), value :: n
      real(dp), intent(out) :: u(n)
      real(dp) :: residual(n), direction(n), image(n), before, after, step
      integer :: iteration

      u = 0
      residual = 1/real(n + 1, dp)**2
      direction = residual
      after = dot(residual, residual)
      ! The problem is symmetric, so this many steps solve it.
      do iteration = 1, (n + 1)/2
         image = laplacian(direction)
         step = after/dot(direction, image)
         u = plus_scaled(u, step, direction)
         residual = plus_scaled(residual, -step, image)
         before = after
         after = dot(residual, residual)
         direction = plus_scaled(residual, after/before, direction)
      end do
   end subroutine solve
end module poisson
