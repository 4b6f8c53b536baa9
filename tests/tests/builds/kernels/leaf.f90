submodule (shapes:branch) leaf
   implicit none
contains
   module procedure from_submodule
      digit = FROM_BRANCH
   end procedure from_submodule
end submodule leaf
