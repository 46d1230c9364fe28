// Lines of a View times a vector. Constants: LINES, LANES, and IN_FLIGHT, the loads that a thread has under
// way.
#include "portable/vector/view.h"

// A block works on LINES lines, with LANES threads on each. Neighbouring threads read neighbouring elements.
#define THREADS (LINES * LANES)
#define line_in_block(is_column) ((is_column) ? thread_index() / LANES : thread_index() % LINES)
#define lane_in_line(is_column) ((is_column) ? thread_index() % LANES : thread_index() / LINES)

// This thread's share of its line times x, without the diagonal, over the places from `first` to `end`.
FUNCTION Value lane_sum(const View* a, bool is_column, Index first_line, Index first, Index end,
                        GLOBAL const Value* x, Index incx) {
  const Index line = first_line + line_in_block(is_column);
  Value sum = ZERO;
  if (line >= (is_column ? a->columns : a->rows)) return sum;
  // Lines that start together read whole rows of the block. Few lanes mean a narrow band, which the cache
  // holds.
  first = most(first, (LANES < 8 ? line : first_line) - (is_column ? a->above : a->below));
  end = least(end, line + (is_column ? a->below : a->above) + 1);
  for (Index k = first + lane_in_line(is_column); k < end; k += IN_FLIGHT * LANES) {
    Value elements[IN_FLIGHT], factors[IN_FLIGHT];
    UNROLL for (int i = 0; i < IN_FLIGHT; ++i) {
      const Index at = k + i * LANES;
      const bool counts = at < end && is_off_diagonal(a, is_column, line, at);
      elements[i] = counts ? off_diagonal_at(a, is_column, line, at) : ZERO;
      factors[i] = counts ? x[at * incx] : ZERO;
    }
    UNROLL for (int i = 0; i < IN_FLIGHT; ++i) sum = multiply_add(elements[i], factors[i], sum);
  }
  return sum;
}

// Where the threads of a block leave their sums: a Value for each, and the odd pitch keeps banks apart.
#define LANE_SUMS (LANES * (LINES + 1))
#define own_lane_sum(is_column) (lane_in_line(is_column) * (LINES + 1) + line_in_block(is_column))

FUNCTION Value line_sum(LOCAL const Value* sums, int line) {
  Value sum = sums[line];
  for (int lane = 1; lane < LANES; ++lane) sum = add(sum, sums[lane * (LINES + 1) + line]);
  return sum;
}

// The line's diagonal element times its x, where it has one.
FUNCTION Value diagonal_product(const View* a, Index line, GLOBAL const Value* x, Index incx) {
  if (line >= least(a->rows, a->columns)) return ZERO;
  return scaled(diagonal_at(a, line), x[line * incx]);
}
