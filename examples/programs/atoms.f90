! Atoms on a lattice that push and pull on one another. The guide finds out why this is slow.
module physics
   implicit none
contains
   subroutine forces(x, f)
      real(8), intent(in) :: x(:, :)
      real(8), intent(out) :: f(:, :)
      real(8) :: d(3), r2, s6
      integer :: i, j

      f = 0
      do i = 1, size(x, 2)
         do j = 1, i - 1
            d = x(:, i) - x(:, j)
            r2 = d(1)**2 + d(2)**2 + d(3)**2
            s6 = r2**(-3d0)
            d = 24*s6*(2*s6 - 1)/r2*d
            f(:, i) = f(:, i) + d
            f(:, j) = f(:, j) - d
         end do
      end do
   end subroutine forces
end module physics

program atoms
   use physics
   implicit none
   integer, parameter :: side = 10, n = side**3
   real(8), parameter :: dt = 1d-3
   real(8) :: x(3, n), v(3, n), f(3, n)
   integer :: i, step

   do i = 0, n - 1
      x(:, i + 1) = 1.1d0*[mod(i, side), mod(i/side, side), i/side**2]
   end do
   v = 0
   do step = 1, 100
      call forces(x, f)
      v = v + dt*f
      x = x + dt*v
   end do
   print '(a, f0.4)', "kinetic energy ", sum(v**2)/2
end program atoms
