submodule (shapes) branch
   implicit none
   integer, parameter :: FROM_BRANCH = 1
end submodule branch
