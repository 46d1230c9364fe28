# What needs no front is a library of its own, which tests can link.
add_subdirectory(core)
add_subdirectory(helper)
tw_entry_points(blas LINKS tw_blas_core)
tw_front(tilewright_blas blas LIBRARIES libblas.so.3 liblapack.so.3 libopenblas.so.0 libcblas.so.3)
target_sources(tilewright_blas PRIVATE xerbla.c)
add_dependencies(tilewright_blas tilewright_helper)
