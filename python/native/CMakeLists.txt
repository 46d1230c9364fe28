# Plain C functions, which the package calls through ctypes, so that one build serves every Python.
tw_private_library(tilewright_python LINKS tw_blas_core)
add_dependencies(tilewright_python tilewright_helper)
