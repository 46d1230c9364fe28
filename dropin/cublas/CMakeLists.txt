if(NOT TILEWRIGHT_WITH_CUDA OR NOT EXISTS ${TILEWRIGHT_CUDA_INCLUDE}/cublasLt.h)
  message(NOTICE "No cuBLAS headers: building without libtilewright_cublas.so.")
  return()
endif()

# Translating and routing are a library of their own, which is tested with no cuBLAS and no GPU.
add_subdirectory(core)
tw_dropin(tilewright_cublas LINKS tw_cublas_core)
