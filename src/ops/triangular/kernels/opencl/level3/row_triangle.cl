// TRSM and TRMM for triangles up to THREADS, on GPUs whose work-groups cannot wait for each other.
// A block takes COLUMNS columns, and each thread keeps one row of them in registers. The triangle goes by in
// steps of STEP columns: a thread for each column substitutes with the step's diagonal block in local memory,
// then the rows below subtract their share. The next step's elements are on their way meanwhile.
#include "portable/level3/triangle.h"

typedef struct __attribute__((aligned(COLUMNS * sizeof(Value) < 16 ? sizeof(Value) : 16))) {
  Value at[COLUMNS];
} Row;

// A column of a diagonal block.
typedef struct __attribute__((aligned(16))) {
  Value at[STEP];
} BlockColumn;

typedef struct {
  BlockColumn diagonal[STEP];
  Value reciprocals[THREADS];
  Real scales[THREADS];
} Pivots;

FUNCTION void load_step(Value* entries, Strided l, int row, int first, int order, int flags) {
  UNROLL for (int j = 0; j < STEP; ++j) entries[j] = triangle_at(l, row, first + j, order, flags);
}

FUNCTION void substitute(LOCAL Row* rows, int column, LOCAL const Pivots* pivots, int first) {
  Value x[STEP];
  UNROLL for (int i = 0; i < STEP; ++i) x[i] = rows[i].at[column];
  UNROLL for (int j = 0; j < STEP; ++j) {
    x[j] = times(times_real(x[j], pivots->scales[first + j]), pivots->reciprocals[first + j]);
    UNROLL for (int i = 0; i < STEP; ++i) {
      if (i > j) x[i] = multiply_add(negate(pivots->diagonal[j].at[i]), x[j], x[i]);
    }
  }
  UNROLL for (int i = 0; i < STEP; ++i) rows[i].at[column] = x[i];
}

// The first `count` rows of a step, each times its entry. Summed apart from the total, the many small terms
// of a long row are not each rounded as coarsely as its largest.
FUNCTION Row sum_of_step(const Value* entries, LOCAL const Row* rows, int count) {
  Row sum;
  UNROLL for (int c = 0; c < COLUMNS; ++c) sum.at[c] = ZERO;
  UNROLL for (int j = 0; j < STEP; ++j) {
    if (j >= count) continue;
    UNROLL for (int c = 0; c < COLUMNS; ++c) sum.at[c] = multiply_add(entries[j], rows[j].at[c], sum.at[c]);
  }
  return sum;
}

KERNEL(THREADS) row_triangle(TRIANGLE_PARAMETERS) {
  SHARED Row steps[2][STEP];  // in turn, so that the next step's rows need not wait for this one's readers
  SHARED Pivots pivots;
  const int flags = ((int)options & ~FIXED_MASK) | FIXED_OPTIONS, row = thread_index();
  const bool backwards = flags & OPTION_BACKWARDS, solves = !(flags & OPTION_MULTIPLY);
  const uint panels = (count + COLUMNS - 1) / COLUMNS, entry = (uint)block_index() / panels;
  const Index first_column = (Index)((uint)block_index() % panels) * COLUMNS;
  const int columns = row < order ? min(count - first_column, (Index)COLUMNS) : 0;

  await_previous_kernel();
  const Value factor = scalar_of(alpha);
  const Strided l =
      normal_triangle(matrix_at(Value, a, entry), ld_of(a), flags & OPTION_A_BY_ROWS, backwards, order);
  const Strided panel =
      normal_columns(matrix_at(Value, b, entry), ld_of(b), flags & OPTION_B_BY_ROWS, backwards, order);

  Row given, x;
  Value next[STEP];
  load_step(next, l, row, 0, order, flags);
  UNROLL for (int c = 0; c < COLUMNS; ++c) {
    given.at[c] = c < columns ? *element_of(panel, row, first_column + c) : ZERO;
  }
  if (solves) {
    const Value pivot = triangle_at(l, row, row, order, flags);
    pivots.scales[row] = pivot_scale(pivot);
    pivots.reciprocals[row] = pivot_reciprocal(pivot);
  }
  UNROLL for (int c = 0; c < COLUMNS; ++c) {
    given.at[c] = scaled(factor, given.at[c]);
    x.at[c] = solves ? given.at[c] : ZERO;
  }

  for (int first = 0; first < order; first += STEP) {
    LOCAL Row* rows = steps[first / STEP % 2];
    const bool is_below = row >= first + STEP, is_within = row >= first && !is_below;
    Value entries[STEP];
    UNROLL for (int j = 0; j < STEP; ++j) entries[j] = next[j];
    if (is_below) load_step(next, l, row, first + STEP, order, flags);
    if (is_within) {
      UNROLL for (int c = 0; c < COLUMNS; ++c) rows[row - first].at[c] = solves ? x.at[c] : given.at[c];
      UNROLL for (int j = 0; j < STEP * solves; ++j) pivots.diagonal[j].at[row - first] = entries[j];
    }
    sync_block();

#if FIXED_OPTIONS & OPTION_MULTIPLY
    const Row sum = sum_of_step(entries, rows, row - first + 1);
    UNROLL for (int c = 0; c < COLUMNS; ++c) x.at[c] = add(x.at[c], sum.at[c]);
#else
    if (row < COLUMNS) substitute(rows, row, &pivots, first);
    sync_block();
    if (is_below) {
      const Row sum = sum_of_step(entries, rows, STEP);
      UNROLL for (int c = 0; c < COLUMNS; ++c) x.at[c] = add(x.at[c], negate(sum.at[c]));
    } else if (is_within) {
      UNROLL for (int c = 0; c < COLUMNS; ++c) x.at[c] = rows[row - first].at[c];
    }
#endif
  }

  UNROLL for (int c = 0; c < COLUMNS; ++c) {
    if (c < columns) *element_of(panel, row, first_column + c) = is_zero(factor) ? ZERO : x.at[c];
  }
}
