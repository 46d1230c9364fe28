// Solves with the factors of many small matrices: forward substitution with one triangle of A, and back
// substitution with another. Each right-hand side has a thread.
//
// Constants: ORDER, COLUMNS (of B, for each matrix of a block), DENSE_A, DENSE_B, those of `staged_batch.h`,
// and these:
// - FORWARD_TRANSPOSED, BACKWARD_TRANSPOSED: the sweep reads its triangle by rows.
// - CONJUGATE: such a sweep also conjugates it.
// - FORWARD_UNIT, BACKWARD_UNIT: the triangle's diagonal is 1.
// - PIVOTED, WIDE_PIVOTS: interchanges come before a plain solve, or after a transposed one.
// - INVERT: B starts as the identity, and is written transposed.
#include "portable/staged_batch.h"
#include "triangular_layout.h"

#define PITCH PAIR_PITCH(ORDER, (int)sizeof(Value))
#define STRIDE PAIR_STRIDE(ORDER, (int)sizeof(Value))
#define VECTOR_PITCH PAIR_VECTOR_PITCH(ORDER)

#define READS_LOWER (!FORWARD_TRANSPOSED || BACKWARD_TRANSPOSED)
#define READS_UPPER (FORWARD_TRANSPOSED || !BACKWARD_TRANSPOSED)

// A sweep goes through the rows in bands, each of which is finished in registers. The last band may be short.
#define BAND 8
#define WHOLE_BANDS (ORDER / BAND)
#define LAST_ROWS (ORDER % BAND)

typedef struct {
  LOCAL const Value* matrix;
  LOCAL const Divisor* divisors;
  bool is_backward, is_transposed, is_unit;
} Sweep;

FUNCTION Value element_of(const Sweep s, LOCAL const Value* block, int row, int column) {
  if (!s.is_transposed) return block[row + column * PITCH];
  return CONJUGATE ? conjugate(block[column + row * PITCH]) : block[column + row * PITCH];
}

FUNCTION LOCAL const Value* block_at(const Sweep s, int band, int other) {
  return s.matrix + BAND * (s.is_transposed ? other + band * PITCH : band + other * PITCH);
}

// Takes the `depth` solved rows of band `other` off `x`.
FUNCTION void subtract_band(Value* x, const Sweep s, LOCAL const Value* vector, int band, const int rows,
                            int other, const int depth) {
  UNROLL for (int j = 0; j < BAND; ++j) {
    const Value solved = j < depth ? (vector + other * BAND)[j] : ZERO;
    UNROLL for (int i = 0; i < BAND; ++i) {
      if (i < rows && j < depth)
        x[i] = minus_product(x[i], element_of(s, block_at(s, band, other), i, j), solved);
    }
  }
}

FUNCTION void solve_band(const Sweep s, LOCAL Value* vector, int band, const int rows) {
  LOCAL Value* own = vector + band * BAND;
  Value x[BAND];
  UNROLL for (int i = 0; i < BAND; ++i) x[i] = i < rows ? own[i] : ZERO;
  if (s.is_backward && rows == BAND) subtract_band(x, s, vector, band, rows, WHOLE_BANDS, LAST_ROWS);
  _Pragma("unroll 1") for (int other = s.is_backward ? band + 1 : 0;
                           other < (s.is_backward ? WHOLE_BANDS : band); ++other)
      subtract_band(x, s, vector, band, rows, other, BAND);

  UNROLL for (int step = 0; step < BAND; ++step) {
    const int j = s.is_backward ? BAND - 1 - step : step;
    if (j >= rows) continue;
    // Dividing by a conjugate is conjugating, dividing, and conjugating again.
    const Divisor divisor = (s.divisors + band * BAND)[j];
    if (!s.is_unit)
      x[j] = s.is_transposed && CONJUGATE ? conjugate(divided(conjugate(x[j]), divisor))
                                          : divided(x[j], divisor);
    own[j] = x[j];
    UNROLL for (int i = 0; i < BAND; ++i) {
      if (i < rows && (s.is_backward ? i < j : i > j))
        x[i] = minus_product(x[i], element_of(s, block_at(s, band, band), i, j), x[j]);
    }
  }
}

FUNCTION void interchange(LOCAL Value* vector, LOCAL const int* partners, const bool undoes) {
  for (int step = 0; step < ORDER; ++step) {
    const int i = undoes ? ORDER - 1 - step : step, partner = partners[i];
    const Value own = vector[i];
    vector[i] = vector[partner];
    vector[partner] = own;
  }
}

FUNCTION void solve(LOCAL Value* vector, int column, LOCAL const Value* matrix, LOCAL const Divisor* divisors,
                    LOCAL const int* partners) {
  if (PIVOTED && !FORWARD_TRANSPOSED) interchange(vector, partners, false);
  for (int i = 0; INVERT && i < ORDER; ++i) vector[i] = i == column ? ONE : ZERO;
  const Sweep forward = {matrix, divisors, false, FORWARD_TRANSPOSED, FORWARD_UNIT};
  const Sweep backward = {matrix, divisors, true, BACKWARD_TRANSPOSED, BACKWARD_UNIT};
  _Pragma("unroll 1") for (int band = 0; band < WHOLE_BANDS; ++band) solve_band(forward, vector, band, BAND);
  if (LAST_ROWS > 0) {
    solve_band(forward, vector, WHOLE_BANDS, LAST_ROWS);
    solve_band(backward, vector, WHOLE_BANDS, LAST_ROWS);
  }
  _Pragma("unroll 1") for (int band = WHOLE_BANDS - 1; band >= 0; --band)
      solve_band(backward, vector, band, BAND);
  if (PIVOTED && FORWARD_TRANSPOSED) interchange(vector, partners, true);
}

typedef struct {
  Value factors[MATRICES * STRIDE] __attribute__((aligned(16)));
  Divisor divisors[MATRICES * VECTOR_PITCH];
  Value vectors[MATRICES * COLUMNS * VECTOR_PITCH];
  int partners[MATRICES * VECTOR_PITCH];
} Staged;

KERNEL_WITH_RESIDENTS(THREADS, 512 / THREADS) triangle_pair(TRIANGLE_PAIR_PARAMETERS) {
  LARGE_SHARED(Staged, staged);
  LOCAL Value *factors = staged.factors, *vectors = staged.vectors;
  LOCAL Divisor* divisors = staged.divisors;
  LOCAL int* partners = staged.partners;
  const uint groups = DENSE_B ? 1 : (count + COLUMNS - 1) / COLUMNS;
  const Index first = (Index)((uint)block_index() / groups) * MATRICES;
  const Index left = (Index)((uint)block_index() % groups) * COLUMNS;
  const int matrices = matrices_from(first, batch), columns = (int)min((Index)COLUMNS, count - left);
  await_previous_kernel();

  FOR_EACH_TURN(turn, ORDER, ORDER) {
    const Place at = place_of(turn, matrices, ORDER, ORDER);
    const bool is_read = (READS_LOWER || at.row <= at.column) && (READS_UPPER || at.row >= at.column);
    factors[at.matrix * STRIDE + at.row + at.column * PITCH] =
        is_read ? *address_of(a, DENSE_A, first, at) : ZERO;
  }
  FOR_EACH_TURN(turn, INVERT ? 0 : ORDER, COLUMNS) {
    const Place at = place_of(turn, matrices, ORDER, COLUMNS);
    vectors[(at.matrix * COLUMNS + at.column) * VECTOR_PITCH + at.row] =
        DENSE_B || at.column < columns ? address_of(b, DENSE_B, first, at)[left * ld_of(b)] : ZERO;
  }
#if PIVOTED
  FOR_EACH_TURN(turn, ORDER, 1) {
    const Place at = place_of(turn, matrices, ORDER, 1);
    partners[at.matrix * VECTOR_PITCH + at.row] =
        partner_of(matrix_at(const Pivot, pivots, first + at.matrix), at.row, ORDER);
  }
#endif
  sync_block();
  FOR_EACH_TURN(turn, ORDER, 1) {
    const Place at = place_of(turn, matrices, ORDER, 1);
    const Value diagonal = factors[at.matrix * STRIDE + at.row * (PITCH + 1)];
    divisors[at.matrix * VECTOR_PITCH + at.row] = divisor_of(diagonal);
  }
  sync_block();

  const int own = thread_index() / COLUMNS, column = thread_index() % COLUMNS;
  if (own < matrices) {
    LOCAL const Value* matrix = factors + own * STRIDE;
    solve(vectors + thread_index() * VECTOR_PITCH, column, matrix, divisors + own * VECTOR_PITCH,
          partners + own * VECTOR_PITCH);
    if (INVERT && column == 0) {
      int first_zero = 0;
      for (int i = ORDER; i > 0; --i) first_zero = is_zero(matrix[(i - 1) * (PITCH + 1)]) ? i : first_zero;
      *matrix_at(int, info, first + own) = first_zero;
    }
  }
  sync_block();

  FOR_EACH_TURN(turn, ORDER, COLUMNS) {
    const Place at = place_of(turn, matrices, ORDER, COLUMNS);
    const int vector = at.matrix * COLUMNS + (INVERT ? at.row : at.column);
    if (DENSE_B || at.column < columns)
      address_of(b, DENSE_B, first, at)[left * ld_of(b)] =
          vectors[vector * VECTOR_PITCH + (INVERT ? at.column : at.row)];
  }
}
