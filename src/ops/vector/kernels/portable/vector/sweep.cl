// x = A x or x = inverse(A) x for a triangular View, in place and with no scratch. One block takes the whole
// matrix, LINES lines at a time: a solve from the short lines to the long ones, and a product the other way.
#include "portable/level3/pivot.h"
#include "portable/vector/lines.h"

#if THREADS == 1
#define sync_all_memory()
#elif defined(__OPENCL_VERSION__)
#define sync_all_memory() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define sync_all_memory() sync_block()
#endif

KERNEL(THREADS) view_sweep(VIEW(a), MATRIX(x), Index solves) {
  SHARED Value sums[LANE_SUMS];
  SHARED Value square[LINES * (LINES + 1)];  // where the lines in hand cross their own columns
  SHARED Value solved[LINES];
  await_previous_kernel();
  const View view = view_of(a, block_index());
  GLOBAL Value* xs = vector_at(Value, x, block_index());
  const bool is_column = view.options & VIEW_COLUMNS;
  const bool is_lower = (is_column ? view.above : view.below) > 0;
  const int thread = thread_index();
  const Index order = view.rows, steps = (order + LINES - 1) / LINES;

  for (Index step = 0; step < steps; ++step) {
    const Index first_line = (is_lower == (solves != 0) ? step : steps - 1 - step) * LINES;
    const int lines = (int)least(LINES, order - first_line);
    // A solve leaves the square for later.
    const Index first = solves && !is_lower ? first_line + lines : 0;
    const Index end = solves && is_lower ? first_line : order;
    const Index line = first_line + thread;
    const Value diagonal = thread < lines ? diagonal_at(&view, line) : ONE;
    Value own = thread < lines ? xs[line * inc_of(x)] : ZERO;
    for (int k = lane_in_line(is_column); solves && k < lines; k += LANES) {
      const int i = line_in_block(is_column);
      if (i < lines && is_off_diagonal(&view, is_column, first_line + i, first_line + k))
        square[k * (LINES + 1) + i] = off_diagonal_at(&view, is_column, first_line + i, first_line + k);
    }
    sums[own_lane_sum(is_column)] = lane_sum(&view, is_column, first_line, first, end, xs, inc_of(x));
    sync_all_memory();

    const Value sum = thread < lines ? line_sum(sums, thread) : ZERO;
    own = solves ? add(own, negate(sum)) : add(scaled(diagonal, own), sum);
    const Value reciprocal = pivot_reciprocal(diagonal);
    for (int done = 0; done < (solves ? lines : 0); ++done) {
      const int k = is_lower ? done : lines - 1 - done;
      if (thread == k) solved[k] = own = scaled(reciprocal, times_real(own, pivot_scale(diagonal)));
      sync_all_memory();
      if (thread < lines && is_off_diagonal(&view, is_column, line, first_line + k))
        own = multiply_add(negate(square[k * (LINES + 1) + thread]), solved[k], own);
    }
    if (thread < lines) xs[line * inc_of(x)] = own;
    sync_all_memory();
  }
}
