# What needs no exported symbol is a library of its own, which tests can link.
add_subdirectory(core)
tw_dropin(tilewright_blas LINKS tw_blas_core)
