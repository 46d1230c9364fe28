// For kernels in which a work-group applies one reflector to one column at a time, in global memory.
// Constant: THREADS, a power of two.
#include "portable/qr/reflector.h"
#include "qr_layout.h"

#if THREADS == 1
#define RUN 8  // a lone thread keeps this many sums, which a CPU adds as a vector
#define sync_threads()
#else
#define RUN 1
#define sync_threads() sync_global()
#endif

// This thread's share of the elements below a column's first.
#define FOR_TAIL(i, length) for (Index i = 1 + thread_index(); i < (length); i += THREADS)

// The sum of every thread's value, or the largest of their real parts.
FUNCTION Value combined(LOCAL Value* values, Value own, bool is_sum) {
#if THREADS > 1
  values[thread_index()] = own;
  sync_block();
  own = values[0];
  for (int i = 1; i < THREADS; ++i)
    own = is_sum ? add(own, values[i]) : make_value(fmax(real_part(own), real_part(values[i])), 0);
  sync_global();
#endif
  return own;
}

// This thread's share of x' y, over the elements from `first` to `end`.
FUNCTION Value stretch_product(GLOBAL const Value* x, GLOBAL const Value* y, Index first, Index end) {
  Value sums[RUN], sum = ZERO;
  UNROLL for (int r = 0; r < RUN; ++r) sums[r] = ZERO;
  Index i = first + thread_index();
  for (; i + RUN <= end; i += RUN * THREADS) {
    UNROLL for (int r = 0; r < RUN; ++r) sums[r] = multiply_add(conjugate(x[i + r]), y[i + r], sums[r]);
  }
  for (; i < end; ++i) sum = multiply_add(conjugate(x[i]), y[i], sum);
  UNROLL for (int r = 0; r < RUN; ++r) sum = add(sum, sums[r]);
  return sum;
}

// The same without their first elements. One running sum would lose digits in a long column, so short ones
// are added up in three levels.
FUNCTION Value tail_product(GLOBAL const Value* x, GLOBAL const Value* y, Index length) {
  const Index stretch = 64 * RUN * THREADS, group = 64 * stretch;
  Value sum = ZERO;
  for (Index start = 1; start < length; start += group) {
    Value part = ZERO;
    for (Index first = start; first < length && first < start + group; first += stretch)
      part = add(part, stretch_product(x, y, first, first + stretch < length ? first + stretch : length));
    sum = add(sum, part);
  }
  return sum;
}

// Multiplies a column by I - tau v v'. Whatever v[0] holds, it counts as 1.
FUNCTION void reflect(LOCAL Value* values, GLOBAL const Value* v, Value tau, GLOBAL Value* column,
                      Index length) {
  const Index changed = is_zero(tau) ? 0 : length;
  const bool has_first = thread_index() == 0 && changed > 0;
  const Value share = add(tail_product(v, column, changed), has_first ? column[0] : ZERO);
  const Value weight = multiply(tau, combined(values, share, true));
  if (has_first) column[0] = add(column[0], negate(weight));
  FOR_TAIL(i, changed) column[i] = minus_product(column[i], v[i], weight);
  sync_threads();
}
