// The parameters of the kernel that ends a Gram product. Both the kernel and its family include this.
#include "gemm_layout.h"

#define BOTH_TRIANGLES_PARAMETERS EPILOGUE_PARAMETERS, MATRIX(sums), Index n, Index first, Index width
