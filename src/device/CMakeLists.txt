set(back_ends opencl)
if(TILEWRIGHT_WITH_CUDA)
  list(APPEND back_ends cuda)
endif()
tw_layer(device FOLDERS ${back_ends}
         LINKS tw_problem tw_cuda_headers OpenCL::OpenCL PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(tw_device PUBLIC CL_TARGET_OPENCL_VERSION=120)
tw_embed_kernels(tw_device ${PROJECT_SOURCE_DIR})
