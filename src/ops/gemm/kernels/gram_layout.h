// The parameters of the kernels that end a Gram product. Both they and their family include this.
#include "gemm_layout.h"

#define BOTH_TRIANGLES_PARAMETERS EPILOGUE_PARAMETERS, MATRIX(sums), Index n, Index first, Index width

#define MIRROR_PARAMETERS MATRIX(d), Index n
#define MIRROR_SQUARES 16  // of 8 x 8, on each side of a block's tile
