module grid_tools
contains
  subroutine relax(x)
    real :: x
    call halve()
  contains
    subroutine halve()
      x = x / 2
    end subroutine
  end subroutine
end module

subroutine plain(x)
  real :: x
  x = x + 1
end subroutine

program solver
  use grid_tools
  real :: x = 1
  call relax(x)
  call plain(x)
  print *, x
end program
