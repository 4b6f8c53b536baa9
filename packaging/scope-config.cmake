# What find_package(scope) reads. The components are c, fortran, standalone and mpi.
include("${CMAKE_CURRENT_LIST_DIR}/scope-targets.cmake")
get_filename_component(_scope_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

scope_add_standalone("${_scope_prefix}/share/scope/standalone/scope_profiler.f90")
scope_add_recorder("${_scope_prefix}/lib" "${_scope_prefix}/include"
                   "${_scope_prefix}/share/scope/scope_profiler.f90")
if("mpi" IN_LIST scope_FIND_COMPONENTS AND EXISTS "${_scope_prefix}/lib/scope-mpi")
  scope_add_mpi("${_scope_prefix}/lib/scope-mpi" "${_scope_prefix}/include")
endif()

foreach(_scope_component IN LISTS scope_FIND_COMPONENTS)
  if(TARGET scope::${_scope_component})
    set(scope_${_scope_component}_FOUND TRUE)
  elseif(scope_FIND_REQUIRED_${_scope_component})
    set(scope_FOUND FALSE)
    string(CONCAT scope_NOT_FOUND_MESSAGE "There is no scope::${_scope_component}. "
           "fortran and standalone need Fortran among the project's languages, "
           "and mpi needs the wrappers that `scope-build-mpi` or `scripts/install --mpi` builds.")
  endif()
endforeach()
