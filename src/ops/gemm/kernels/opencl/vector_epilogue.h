// The epilogue, a Vector at a time.
#include "opencl/vector.h"
#include "portable/epilogue.h"

// `result_of` for WIDTH elements down a column.
FUNCTION Vector results_of(const Epilogue* e, Vector sums, Index row, Index column) {
  Lanes v = {is_zero(e->alpha) ? (Vector)0 : times(e->alpha, sums)};
  if (!is_zero(e->beta)) v.whole += times(e->beta, load_out(e->c + row + column * e->ldc));
  if (HAS_BIAS) v.whole += load_out(e->bias + row);
#if ACTIVATION == ACTIVATION_RELU
  v.whole = v.whole < 0 ? (Vector)0 : v.whole;
#elif ACTIVATION
  ROLLED for (int i = 0; i < WIDTH; ++i) v.at[i] = activate(v.at[i]);
#endif
  return v.whole;
}
