# With an installed scope:   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
# With its git repository:   cmake -B build -DSCOPE_REPOSITORY=URL
# Add -DSCOPE_MPI=ON for the MPI program, or -DSCOPE_STANDALONE_ONLY=ON to do without Rust.
cmake_minimum_required(VERSION 3.23)
project(series LANGUAGES C Fortran)

if(SCOPE_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(scope GIT_REPOSITORY "${SCOPE_REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(scope)
elseif(SCOPE_MPI)
  find_package(scope 0.1 REQUIRED COMPONENTS mpi)
else()
  find_package(scope 0.1 REQUIRED)
endif()

add_executable(series_standalone ../programs/series.f90)
target_link_libraries(series_standalone PRIVATE scope::standalone)

if(NOT SCOPE_STANDALONE_ONLY)
  add_executable(series_fortran ../programs/series.f90)
  target_link_libraries(series_fortran PRIVATE scope::fortran)

  add_executable(series_c ../programs/series.c)
  target_link_libraries(series_c PRIVATE scope::c m)

  # Run it with SCOPE_START=1.
  add_executable(series_instrumented ../programs/series_plain.f90)
  scope_instrument(series_instrumented)
endif()

if(SCOPE_MPI)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  add_executable(series_mpi ../programs/series_mpi.F90)
  target_link_libraries(series_mpi PRIVATE MPI::MPI_Fortran scope::mpi)
endif()
