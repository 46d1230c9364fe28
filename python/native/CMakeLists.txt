# Plain C functions, which the package calls through ctypes, so that one build serves every Python.
tw_dropin(tilewright_python LINKS tw_blas_core)
