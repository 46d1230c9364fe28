// The parameters and shared memory of the triangular kernels. Both the kernels and their families include
// this.

#define TRIANGLE_PARAMETERS \
  SCALAR(alpha), MATRIX(a), MATRIX(b), Index order, Index count, Index batch, Index options

// For `strips.cu`: the triangle's squares, and a scale and a reciprocal for each row.
#define STRIPS_SHARED_BYTES(atoms) ((atoms) * ((atoms) + 1) * 256 + (atoms)*128)

// The rest is for `triangle_pair.cl`.
#define TRIANGLE_PAIR_PARAMETERS MATRIX(a), MATRIX(b), MATRIX(pivots), MATRIX(info), Index count, Index batch

// A matrix's columns are whole 16-byte loads apart. Matrices are an odd number of those apart, and right-hand
// sides an odd number of elements, so that threads use different banks.
#define PAIR_PITCH(order, element) (((order) * (element) + 15) / 16 * 16 / (element))
#define PAIR_STRIDE(order, element) \
  ((PAIR_PITCH(order, element) * (order) * (element) / 16 | 1) * 16 / (element))
#define PAIR_VECTOR_PITCH(order) ((order) | 1)
// For one matrix: itself, its right-hand sides, and a divisor and a pivot for each row.
#define PAIR_SHARED_BYTES(order, columns, element)                                          \
  ((PAIR_STRIDE(order, element) + ((columns) + 2) * PAIR_VECTOR_PITCH(order)) * (element) + \
   4 * PAIR_VECTOR_PITCH(order))
