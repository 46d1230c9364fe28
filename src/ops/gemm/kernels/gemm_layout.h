// The parameters of the GEMM kernels. Both the kernels and their families include this.

#define EPILOGUE_PARAMETERS \
  SCALAR(alpha), SCALAR(beta), MATRIX(c), MATRIX(d), MATRIX(bias), MATRIX(scale_a), MATRIX(scale_b)

#define PRODUCT_PARAMETERS \
  Index m, Index n, Index k, Index batch, Index slices, Index slice_k, MATRIX(a), MATRIX(b)

#define GEMM_PARAMETERS EPILOGUE_PARAMETERS, PRODUCT_PARAMETERS
