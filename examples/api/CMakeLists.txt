# Each example checks its own result.
function(tw_example name)
  add_executable(example_${name} ${name}.c)
  set_target_properties(example_${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_compile_options(example_${name} PRIVATE -pedantic-errors)
  target_link_libraries(example_${name} PRIVATE Tilewright::tilewright ${ARGN})
endfunction()

tw_example(opencl OpenCL::OpenCL)

if(TILEWRIGHT_WITH_CUDA)
  find_library(TILEWRIGHT_CUDART cudart_static HINTS ${TILEWRIGHT_CUDA_INCLUDE}/.. PATH_SUFFIXES lib64 lib)
  if(TILEWRIGHT_CUDART)
    tw_example(cuda tw_cuda_headers ${TILEWRIGHT_CUDART} Threads::Threads ${CMAKE_DL_LIBS} rt)
  endif()
endif()
