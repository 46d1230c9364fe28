// TRSM, TRMM and TRTRI for triangles up to MAX_ORDER, by substitution: the base case on CPUs.
// A work-item packs the triangle, then takes its `share` of the columns, LANES at a time across a vector.
#include "portable/level3/triangle.h"

#define LANES 16
#define ROWS 4  // of the triangle, packed side by side and summed together

#if IS_DOUBLE
typedef double16 Vector;
#else
typedef float16 Vector;
#endif

// One row of LANES columns. Complex parts are kept apart, so that they need no shuffles.
typedef union {
  Vector parts[1 + IS_COMPLEX];
  Real lanes[1 + IS_COMPLEX][LANES];
} Row;

#if IS_COMPLEX
FUNCTION Value lane_of(const Row* row, int lane) {
  return make_value(row->lanes[0][lane], row->lanes[1][lane]);
}
FUNCTION void set_lane(Row* row, int lane, Value v) {
  row->lanes[0][lane] = v.x;
  row->lanes[1][lane] = v.y;
}
FUNCTION void add_multiple(Row* sum, Value factor, const Row* x) {
  sum->parts[0] = sum->parts[0] + factor.x * x->parts[0] - factor.y * x->parts[1];
  sum->parts[1] = sum->parts[1] + factor.x * x->parts[1] + factor.y * x->parts[0];
}
#else
FUNCTION Value lane_of(const Row* row, int lane) { return row->lanes[0][lane]; }
FUNCTION void set_lane(Row* row, int lane, Value v) { row->lanes[0][lane] = v; }
FUNCTION void add_multiple(Row* sum, Value factor, const Row* x) { sum->parts[0] += factor * x->parts[0]; }
#endif

FUNCTION void clear(Row* row) { UNROLL for (int part = 0; part <= IS_COMPLEX; ++part) row->parts[part] = 0; }

// Where the packed rows from `first` on begin. They end with their diagonal block.
#define packed_start(first) ((first) * ((first) + ROWS) / 2)

// Adds the rows from `first` on, left of their diagonal block, times the rows of X above it.
FUNCTION void add_rows_above(Row* sums, const Value* l, const Row* x, int first) {
  for (int p = 0; p < first; ++p) {
    UNROLL for (int i = 0; i < ROWS; ++i) add_multiple(&sums[i], l[p * ROWS + i], &x[p]);
  }
}

// The packed triangle is negated, and has reciprocals on its diagonal.
FUNCTION void solve_rows(Row* x, const Value* packed, const Real* scales, int order) {
  for (int first = 0; first < order; first += ROWS) {
    const Value* l = packed + packed_start(first);
    Row sums[ROWS];
    UNROLL for (int i = 0; i < ROWS; ++i) sums[i] = x[first + i];
    add_rows_above(sums, l, x, first);
    UNROLL for (int j = 0; j < ROWS; ++j) {
      const Value* column = l + (first + j) * ROWS;
      UNROLL for (int part = 0; part <= IS_COMPLEX; ++part) sums[j].parts[part] *= scales[first + j];
      clear(&x[first + j]);
      add_multiple(&x[first + j], column[j], &sums[j]);
      UNROLL for (int i = j + 1; i < ROWS; ++i) add_multiple(&sums[i], column[i], &x[first + j]);
    }
  }
}

FUNCTION void multiply_rows(Row* x, const Value* packed, int order) {
  for (int first = order - ROWS; first >= 0; first -= ROWS) {
    const Value* l = packed + packed_start(first);
    Row sums[ROWS];
    UNROLL for (int i = 0; i < ROWS; ++i) clear(&sums[i]);
    add_rows_above(sums, l, x, first);
    UNROLL for (int i = 0; i < ROWS; ++i) {
      UNROLL for (int j = 0; j <= i; ++j) add_multiple(&sums[i], l[(first + j) * ROWS + i], &x[first + j]);
    }
    UNROLL for (int i = 0; i < ROWS; ++i) x[first + i] = sums[i];
  }
}

KERNEL(1) vector_triangle(TRIANGLE_PARAMETERS, Index share) {
  const Index shares = (count + share - 1) / share, entry = block_index() / shares;
  const Index begin = block_index() % shares * share, end = min(begin + share, count);
  const bool backwards = options & OPTION_BACKWARDS, solves = !(options & OPTION_MULTIPLY);
  const Strided l =
      normal_triangle(matrix_at(Value, a, entry), ld_of(a), options & OPTION_A_BY_ROWS, backwards, order);
  const Strided columns =
      normal_columns(matrix_at(Value, b, entry), ld_of(b), options & OPTION_B_BY_ROWS, backwards, order);
  const Value factor = scalar_of(alpha);
  const int padded_order = (order + ROWS - 1) / ROWS * ROWS;

  Value packed[packed_start(MAX_ORDER)];
  Real scales[MAX_ORDER];
  for (int column = 0; column < padded_order; ++column) {
    for (int row = column; row < padded_order; ++row) {
      Value value = triangle_at(l, row, column, order, options);
      if (row == column) scales[row] = pivot_scale(value);
      if (solves) value = row == column ? pivot_reciprocal(value) : negate(value);
      packed[packed_start(row / ROWS * ROWS) + column * ROWS + row % ROWS] = value;
    }
  }

  Row x[MAX_ORDER];
  for (Index first = begin; first < end; first += LANES) {
    const int lanes = min(end - first, (Index)LANES);
    for (int row = 0; row < padded_order; ++row) clear(&x[row]);
    for (int lane = 0; lane < lanes; ++lane) {
      if (options & OPTION_INVERT) {
        set_lane(&x[diagonal_row(first + lane, order, options)], lane, ONE);
        continue;
      }
      for (int row = 0; row < order; ++row) {
        set_lane(&x[row], lane, scaled(factor, *element_of(columns, row, first + lane)));
      }
    }
    if (solves) {
      solve_rows(x, packed, scales, padded_order);
    } else {
      multiply_rows(x, packed, padded_order);
    }
    for (int lane = 0; lane < lanes; ++lane) {
      for (int row = first_stored_row(first + lane, order, options); row < order; ++row) {
        *element_of(columns, row, first + lane) = is_zero(factor) ? ZERO : lane_of(&x[row], lane);
      }
    }
  }
}
