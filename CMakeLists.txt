cmake_minimum_required(VERSION 3.22)
project(Tilewright VERSION 0.1.0 LANGUAGES C CXX ASM)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

option(TILEWRIGHT_TESTS "Build the tests" ON)

# The program looks for its libraries in ../lib, in an installation as in a build.
set(CMAKE_INSTALL_LIBDIR lib)
set(CMAKE_INSTALL_DOCDIR share/doc/tilewright)
include(GNUInstallDirs)

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/Private.cmake)

# Each layer links only to those listed before it.
foreach(layer problem system device plan store runtime shapes measure tune emit bench profile cli ops)
  add_subdirectory(src/${layer})
endforeach()

# These only wait for devices and files, and -O2 would make them a third slower to build.
foreach(layer tune emit bench cli)
  target_compile_options(tw_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

add_subdirectory(dropin)
add_subdirectory(python)
add_subdirectory(examples/cholesky)
add_subdirectory(workloads)
add_subdirectory(benchmarks)
include(cmake/Install.cmake)

if(TILEWRIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
