// What every GEMM kernel receives; `families/product.hpp` is the host's side.
// Constants: TRANS_A, TRANS_B, CONJ_A, CONJ_B, and the epilogue's.
//
// There are `batch * slices` outputs. Output o belongs to batch entry `o / slices`, sums the stretch of K
// that starts at `o % slices * slice_k`, and is written through `epilogue_of(o)`.
#include "portable/epilogue.h"

// Where op(A)(row, p) and op(B)(p, column) are stored.
FUNCTION Index a_index(Index row, Index p, Index lda) { return TRANS_A ? p + row * lda : row + p * lda; }
FUNCTION Index b_index(Index p, Index column, Index ldb) {
  return TRANS_B ? column + p * ldb : p + column * ldb;
}

FUNCTION Value a_value(In stored) { return CONJ_A ? conjugate(from_in(stored)) : from_in(stored); }
FUNCTION Value b_value(In stored) { return CONJ_B ? conjugate(from_in(stored)) : from_in(stored); }
