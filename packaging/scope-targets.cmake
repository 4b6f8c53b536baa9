# The scope:: targets, the same for find_package and for FetchContent. Each is defined once,
# however many directories of a project ask for it.

# Compilers cannot read each other's modules, so the project's own compiles ours. A third
# argument is the kind of library.
function(scope_add_module name source)
  set(modules "${CMAKE_CURRENT_BINARY_DIR}/scope-modules/${name}")
  file(MAKE_DIRECTORY "${modules}")
  add_library(scope_${name}_module ${ARGN} EXCLUDE_FROM_ALL "${source}")
  set_target_properties(scope_${name}_module PROPERTIES
    Fortran_FORMAT FREE Fortran_MODULE_DIRECTORY "${modules}" POSITION_INDEPENDENT_CODE ON)
  target_include_directories(scope_${name}_module INTERFACE "${modules}")
  # A project's debug build should not make the measuring slow.
  target_compile_options(scope_${name}_module PRIVATE -O2)
  add_library(scope::${name} ALIAS scope_${name}_module)
endfunction()

# The macros of scope_profiler.inc expand to __FILE__, which CMake makes an absolute path.
function(scope_allow_long_lines target)
  target_compile_options(${target} INTERFACE
    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-ffree-line-length-none>")
endfunction()

function(scope_add_standalone source)
  if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET scope::standalone)
    scope_add_module(standalone "${source}")
  endif()
endfunction()

function(scope_add_recorder libraries includes module)
  if(NOT TARGET scope::c)
    # A copy of the archive in each of a project's shared libraries would be a recorder each.
    set(kind STATIC)
    if(BUILD_SHARED_LIBS)
      set(kind SHARED)
    endif()
    add_library(scope::c ${kind} IMPORTED GLOBAL)
    set_target_properties(scope::c PROPERTIES
      IMPORTED_LOCATION "${libraries}/libscope_fortran${CMAKE_${kind}_LIBRARY_SUFFIX}"
      INTERFACE_INCLUDE_DIRECTORIES "${includes}"
      INTERFACE_LINK_LIBRARIES "pthread;${CMAKE_DL_LIBS};m"
      # CMake would hand a system directory to gfortran with -isystem, which `include` ignores.
      IMPORTED_NO_SYSTEM ON)
    if(BUILD_SHARED_LIBS AND CMAKE_SYSTEM_NAME STREQUAL Linux)
      # Linked after libgomp it would not see OpenMP. Only the MPI wrappers have a better claim.
      set(first "LINKER:--push-state,--no-as-needed,${libraries}/libscope_fortran.so,--pop-state")
      set_target_properties(scope::c PROPERTIES
        INTERFACE_LINK_OPTIONS "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:SCOPE_HAS_MPI>>>:${first}>")
    endif()
  endif()
  if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET scope::fortran)
    # This module has no state, so copies do no harm, and there is no library of it to install.
    scope_add_module(fortran "${module}" STATIC)
    target_link_libraries(scope_fortran_module PUBLIC scope::c)
    scope_allow_long_lines(scope_fortran_module)
  endif()
endfunction()

# The library holds the recorder and the compiled module too, so it stands in for the other targets.
function(scope_add_mpi directory includes)
  if(TARGET scope::mpi)
    return()
  endif()
  set(library "${directory}/libscope_mpi.so")
  add_library(scope::mpi SHARED IMPORTED GLOBAL)
  set_target_properties(scope::mpi PROPERTIES
    IMPORTED_LOCATION "${library}"
    INTERFACE_INCLUDE_DIRECTORIES "${directory};${includes}"
    # Linked after MPI it would record nothing. Options come before every library.
    INTERFACE_LINK_OPTIONS "LINKER:--push-state,--no-as-needed,${library},--pop-state"
    INTERFACE_SCOPE_HAS_MPI ON
    COMPATIBLE_INTERFACE_BOOL SCOPE_HAS_MPI
    IMPORTED_NO_SYSTEM ON)
  scope_allow_long_lines(scope::mpi)
endfunction()

# Makes a region of every Fortran, C and C++ procedure of a target, and links it to the recorder.
function(scope_instrument target)
  if(NOT TARGET scope::c)
    message(FATAL_ERROR "scope_instrument needs the recorder, which SCOPE_STANDALONE_ONLY leaves out.")
  endif()
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
    message(WARNING "${target} is not instrumented: that needs Linux on x86-64 or AArch64.")
    return()
  endif()
  foreach(language IN ITEMS Fortran C CXX)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(compiler "${CMAKE_${language}_COMPILER_ID}")
    if(compiler STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
      file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gcc-x86-64.flags" flags)
      # With link-time optimisation, the code is only made there.
      target_link_options(${target} PRIVATE "$<$<LINK_LANGUAGE:${language}>:${flags}>")
    elseif(compiler STREQUAL "Clang")
      set(flags -g -finstrument-functions-after-inlining)
    elseif(compiler MATCHES "^(GNU|Intel|IntelLLVM|NVHPC|Cray)$")
      set(flags -g -finstrument-functions)
    else()
      message(WARNING "The ${language} of ${target} is not instrumented: ${compiler} has no "
                      "-finstrument-functions. Sampling needs no help from the compiler: "
                      "use `scope run` or SCOPE_SAMPLE=1.")
      continue()
    endif()
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
  endforeach()

  # A shared library and its program must share one recorder. scope::mpi has that already.
  # The property is set directly, because a target may use either form of target_link_libraries.
  get_target_property(kind ${target} TYPE)
  if(kind MATCHES "SHARED|MODULE")
    get_target_property(archive scope::c IMPORTED_LOCATION)
    string(REGEX REPLACE "\\.a$" ".so" shared "${archive}")
    get_filename_component(directory "${shared}" DIRECTORY)
    set_target_properties(scope::c PROPERTIES
      IMPORTED_LOCATION "${shared}" INTERFACE_LINK_OPTIONS "LINKER:-rpath,${directory}")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES scope::c)
  if(kind MATCHES "STATIC|OBJECT")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:scope::c>")
  endif()
endfunction()
