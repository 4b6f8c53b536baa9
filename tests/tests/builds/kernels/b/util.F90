module util_b
   implicit none
contains
   integer function count_threads() result(threads)
      threads = 0
      !$omp parallel num_threads(3) reduction(+:threads)
      threads = threads + 1
      !$omp end parallel
   end function count_threads
end module util_b
