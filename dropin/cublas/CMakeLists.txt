if(NOT TILEWRIGHT_WITH_CUDA OR NOT EXISTS ${TILEWRIGHT_CUDA_INCLUDE}/cublasLt.h)
  message(NOTICE "No cuBLAS headers: building without libtilewright_cublas.so.")
  return()
endif()

# Translating is a library of its own, which is tested with no cuBLAS and no GPU.
add_subdirectory(core)
tw_entry_points(cublas LINKS tw_cublas_core)
tw_front(tilewright_cublas cublas)
