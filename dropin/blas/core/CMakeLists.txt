tw_layer(blas_core LINKS tw_dropin_common)
