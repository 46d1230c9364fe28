# Ordinary programs that know nothing of Tilewright, for the profiler to look at. Each is built where its API is.
add_custom_target(profile_examples)
function(profile_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_compile_options(${name} PRIVATE -g)
  add_dependencies(profile_examples ${name})
endfunction()

profile_example(gemm_opencl gemm_opencl.cpp OpenCL::OpenCL)
profile_example(short_kernels_opencl short_kernels_opencl.cpp OpenCL::OpenCL)

find_package(OpenMP COMPONENTS CXX)
find_path(TILEWRIGHT_ITT_INCLUDE ittnotify.h)
find_library(TILEWRIGHT_ITT_LIBRARY ittnotify)
if(OpenMP_FOUND)
  profile_example(gemm_openmp gemm_openmp.cpp OpenMP::OpenMP_CXX)
endif()
if(OpenMP_FOUND AND TILEWRIGHT_ITT_INCLUDE AND TILEWRIGHT_ITT_LIBRARY)
  profile_example(gemm_itt gemm_openmp.cpp OpenMP::OpenMP_CXX ${TILEWRIGHT_ITT_LIBRARY} ${CMAKE_DL_LIBS})
  target_include_directories(gemm_itt SYSTEM PRIVATE ${TILEWRIGHT_ITT_INCLUDE})
  target_compile_definitions(gemm_itt PRIVATE ITT)
endif()

find_library(TILEWRIGHT_LEVEL_ZERO_LIBRARY ze_loader)
if(TILEWRIGHT_LEVEL_ZERO_INCLUDE AND TILEWRIGHT_LEVEL_ZERO_LIBRARY)
  profile_example(gemm_level_zero gemm_level_zero.cpp ${TILEWRIGHT_LEVEL_ZERO_LIBRARY})
  target_include_directories(gemm_level_zero SYSTEM PRIVATE ${TILEWRIGHT_LEVEL_ZERO_INCLUDE})
endif()

# Called directly, since making CUDA one of the project's languages would slow every configuration.
find_program(TILEWRIGHT_NVCC nvcc HINTS ${TILEWRIGHT_CUDA_INCLUDE}/../bin)
if(TILEWRIGHT_WITH_CUDA AND TILEWRIGHT_NVCC)
  foreach(name gemm_cuda short_kernels_cuda)
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
    add_custom_command(
      OUTPUT ${program}
      COMMAND ${TILEWRIGHT_NVCC} -arch=compute_80 -code=compute_80,sm_80,sm_90 -lineinfo
              ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu -o ${program}
      DEPENDS ${name}.cu matrices.hpp short_kernels.hpp
      VERBATIM)
    add_custom_target(${name}_example ALL DEPENDS ${program})
    add_dependencies(profile_examples ${name}_example)
  endforeach()
endif()
