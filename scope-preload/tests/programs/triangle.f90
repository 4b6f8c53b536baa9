module triangle
  implicit none
contains
  subroutine fill(sums)
    real(8), intent(out) :: sums(:)
    integer :: i, j
    !$omp parallel do private(j) schedule(static)
    do i = 1, size(sums)
      sums(i) = 0
      do j = 1, i
        sums(i) = sums(i) + sqrt(real(j, 8))
      end do
    end do
  end subroutine
end module

program main
  use triangle
  real(8) :: sums(12000)
  call fill(sums)
  print '(f0.1)', sums(4)
end program
