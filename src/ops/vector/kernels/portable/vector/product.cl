// y = alpha A x + beta y for any View.
#include "portable/vector/lines.h"

KERNEL(THREADS)
view_product(SCALAR(alpha), SCALAR(beta), VIEW(a), MATRIX(x), MATRIX(y), Index length, Index tiles) {
  SHARED Value of_rows[LANE_SUMS];
  SHARED Value of_columns[LANE_SUMS];
  await_previous_kernel();
  const uint entry = (uint)block_index() / (uint)tiles;
  const Index first_line = (block_index() - entry * tiles) * LINES;
  const View view = view_of(a, entry);
  GLOBAL const Value* xs = vector_at(const Value, x, entry);
  const int parts = is_zero(scalar_of(alpha)) ? 0 : view.options & (VIEW_ROWS | VIEW_COLUMNS);

  of_rows[own_lane_sum(false)] =
      parts & VIEW_ROWS ? lane_sum(&view, false, first_line, 0, view.columns, xs, inc_of(x)) : ZERO;
  of_columns[own_lane_sum(true)] =
      parts & VIEW_COLUMNS ? lane_sum(&view, true, first_line, 0, view.rows, xs, inc_of(x)) : ZERO;
  sync_block();

  const Index line = first_line + thread_index();
  if (thread_index() >= LINES || line >= length) return;
  Value sum = add(line_sum(of_rows, thread_index()), line_sum(of_columns, thread_index()));
  if (parts) sum = add(sum, diagonal_product(&view, line, xs, inc_of(x)));
  store_product(vector_at(Value, y, entry) + line * inc_of(y), scalar_of(alpha), sum, scalar_of(beta));
}
