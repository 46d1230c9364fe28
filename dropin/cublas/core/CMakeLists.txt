tw_layer(cublas_core LINKS tw_dropin_common)
