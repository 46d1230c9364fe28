// A += alpha x y' for any View, and where `both_ways` is set, also conj(alpha) y x'. A block is `down`
// threads high. A thread takes COLUMNS columns of `steps` rows.
#include "portable/vector/view.h"

KERNEL(THREADS)
view_update(SCALAR(alpha), VIEW(a), MATRIX(x), MATRIX(y), Index both_ways, Index down, Index steps,
            Index row_tiles, Index column_tiles) {
  await_previous_kernel();
  const Value factor = scalar_of(alpha);
  if (is_zero(factor)) return;
  const uint strip = (uint)block_index() / (uint)row_tiles,
             row_tile = (uint)block_index() - strip * (uint)row_tiles;
  const uint entry = strip / (uint)column_tiles, column_tile = strip - entry * (uint)column_tiles;
  const View view = view_of(a, entry);
  GLOBAL const Value* xs = vector_at(const Value, x, entry);
  GLOBAL const Value* ys = vector_at(const Value, y, entry);
  const bool conjugates_left = view.options & VIEW_CONJUGATE_ROWS;
  const bool conjugates_right = view.options & VIEW_CONJUGATE_COLUMNS;

  const Index first_column =
      ((Index)column_tile * (THREADS / (int)down) + thread_index() / (int)down) * COLUMNS;
  const Index first_row = row_tile * down * steps + thread_index() % (int)down;
  const Index end = least(least(view.rows, first_row + down * steps), first_column + COLUMNS + view.below);
  if (first_column >= view.columns || first_row >= end || first_column - end >= view.above) return;

  Value of_x[COLUMNS], of_y[COLUMNS];
  UNROLL for (int c = 0; c < COLUMNS; ++c) {
    const Index j = least(first_column + c, view.columns - 1);
    of_x[c] = scaled(factor, conjugate_if(conjugates_right, ys[j * inc_of(y)]));
    if (both_ways) of_y[c] = scaled(conjugate(factor), conjugate_if(conjugates_right, xs[j * inc_of(x)]));
  }
  for (Index i = first_row; i < end; i += down) {
    // The columns in which this row is stored.
    const int from = (int)least(COLUMNS, most(0, i - view.below - first_column));
    const int to = (int)most(0, least(COLUMNS, least(view.columns, i + view.above + 1) - first_column));
    Value elements[COLUMNS];
    UNROLL for (int c = 0; c < COLUMNS; ++c) {
      if (c >= from && c < to) elements[c] = column_of(&view, first_column + c)[i];
    }
    const Value own_x = conjugate_if(conjugates_left, xs[i * inc_of(x)]);
    const Value own_y = both_ways ? conjugate_if(conjugates_left, ys[i * inc_of(y)]) : ZERO;
    UNROLL for (int c = 0; c < COLUMNS; ++c) {
      if (c < from || c >= to) continue;
      Value sum = multiply_add(own_x, of_x[c], elements[c]);
      if (both_ways) sum = multiply_add(own_y, of_y[c], sum);
      if (view.options & VIEW_REAL_DIAGONAL && i == first_column + c) sum = make_value(real_part(sum), 0);
      column_of(&view, first_column + c)[i] = sum;
    }
  }
}
