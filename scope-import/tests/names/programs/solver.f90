module solver
contains
  real(8) function square(x) ! declares square
    real(8), intent(in) :: x
    square = x*x + cos(x) ! in square
  end function

  subroutine sweep(a) ! declares sweep
    real(8) :: a(:)
    integer :: i
    !$omp parallel do
    do i = 1, size(a)
      a(i) = square(a(i)) ! calls square
    end do
    call show(a)
    call show(a(2:))
  contains
    subroutine show(b)
      real(8) :: b(:)
      print *, b ! in show
    end subroutine
  end subroutine
end module

subroutine outside(x)
  x = x + 1 ! in outside
end subroutine

program heat
  use solver
  real(8) :: a(100)
  call random_number(a) ! in heat
  call sweep(a)
end program
