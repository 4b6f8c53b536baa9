# For FetchContent and add_subdirectory, and for `cmake --install`. scripts/install does the building.
cmake_minimum_required(VERSION 3.23)
project(scope LANGUAGES NONE)

option(SCOPE_MPI "Build scope::mpi, for the MPI that find_package(MPI) finds" OFF)
option(SCOPE_STANDALONE_ONLY "Define only scope::standalone, which needs no Rust" OFF)
set(SCOPE_CARGO_PROFILE release CACHE STRING "Cargo's profile for the recorder")

if(PROJECT_IS_TOP_LEVEL)
  enable_language(Fortran)
endif()
include(packaging/scope-targets.cmake)
scope_add_standalone("${PROJECT_SOURCE_DIR}/scope-fortran/standalone/scope_profiler.f90")
if(SCOPE_STANDALONE_ONLY)
  return()
endif()

find_program(SCOPE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
if(NOT SCOPE_CARGO)
  message(FATAL_ERROR "scope needs Rust 1.88 or later (https://rustup.rs). "
                      "Without it, set SCOPE_STANDALONE_ONLY and link scope::standalone.")
endif()
enable_language(C)

set(prefix "${PROJECT_BINARY_DIR}/prefix")
set(includes "${PROJECT_SOURCE_DIR}/scope-fortran/include")
set(libraries "${prefix}/lib/libscope_fortran${CMAKE_STATIC_LIBRARY_SUFFIX}"
              "${prefix}/lib/libscope_fortran${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(settings "CARGO=${SCOPE_CARGO}" "PROFILE=${SCOPE_CARGO_PROFILE}" "CC=${CMAKE_C_COMPILER}")
set(options --no-command)
if(CMAKE_Fortran_COMPILER_LOADED)
  list(APPEND settings "FC=${CMAKE_Fortran_COMPILER}")
endif()
if(NOT DEFINED ENV{CARGO_TARGET_DIR})
  list(APPEND settings "CARGO_TARGET_DIR=${PROJECT_BINARY_DIR}/cargo")
endif()
if(SCOPE_MPI)
  enable_language(Fortran)
  find_package(MPI REQUIRED COMPONENTS C Fortran)
  list(APPEND options --mpi)
  list(APPEND settings "MPICC=${MPI_C_COMPILER}" "MPIFC=${MPI_Fortran_COMPILER}")
  list(APPEND libraries "${prefix}/lib/scope-mpi/libscope_mpi.so")
endif()

# This runs on every build, because only Cargo knows whether there is anything to do.
add_custom_target(scope_libraries ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${settings} "${PROJECT_SOURCE_DIR}/scripts/install" ${options} "${prefix}"
  BYPRODUCTS ${libraries} USES_TERMINAL VERBATIM)

scope_add_recorder("${prefix}/lib" "${includes}"
                   "${PROJECT_SOURCE_DIR}/scope-fortran/fortran/scope_profiler.f90")
add_dependencies(scope::c scope_libraries)
if(SCOPE_MPI)
  file(MAKE_DIRECTORY "${prefix}/lib/scope-mpi")
  scope_add_mpi("${prefix}/lib/scope-mpi" "${includes}")
  add_dependencies(scope::mpi scope_libraries)
endif()

install(DIRECTORY "${prefix}/" DESTINATION . USE_SOURCE_PERMISSIONS)
