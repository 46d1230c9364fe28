// Solves with the factors of many small matrices: forward substitution with one triangle of A, and back
// substitution with another. A thread keeps one right-hand side in its registers.
//
// Constants: ORDER, COLUMNS (of B, for each matrix of a block), DENSE_A, DENSE_B, those of `staged_batch.h`,
// and
//   FORWARD_TRANSPOSED, BACKWARD_TRANSPOSED   the sweep reads its triangle by rows; with CONJUGATE,
//   conjugated FORWARD_UNIT, BACKWARD_UNIT               its diagonal is 1 PIVOTED, WIDE_PIVOTS interchanges
//   come before a plain solve, or after a transposed one INVERT                                    B starts
//   as the identity, and is written transposed
#include "portable/staged_batch.h"
#include "triangle_pair_layout.h"

#define PITCH PAIR_PITCH(ORDER, (int)sizeof(Value))
#define STRIDE PAIR_STRIDE(ORDER, (int)sizeof(Value))
#define VECTOR_PITCH PAIR_VECTOR_PITCH(ORDER)

#define READS_LOWER (!FORWARD_TRANSPOSED || BACKWARD_TRANSPOSED)
#define READS_UPPER (FORWARD_TRANSPOSED || !BACKWARD_TRANSPOSED)

// Either way the inner loop runs down a stored column, so that its loads combine.
FUNCTION void sweep(Value* x, LOCAL const Value* matrix, LOCAL const Divisor* divisors, const bool backward,
                    const bool transposed, const bool unit) {
  UNROLL for (int step = 0; step < ORDER; ++step) {
    const int j = backward ? ORDER - 1 - step : step;
    UNROLL for (int earlier = 0; earlier < ORDER; ++earlier) {
      const int i = backward ? ORDER - 1 - earlier : earlier;
      if (!transposed || earlier >= step) continue;
      const Value element = matrix[i + j * PITCH];
      x[j] = minus_product(x[j], CONJUGATE ? conjugate(element) : element, x[i]);
    }
    // Dividing by a conjugate is conjugating, dividing, and conjugating again.
    if (!unit)
      x[j] = transposed && CONJUGATE ? conjugate(divided(conjugate(x[j]), divisors[j]))
                                     : divided(x[j], divisors[j]);
    UNROLL for (int later = 0; later < ORDER; ++later) {
      const int i = backward ? ORDER - 1 - later : later;
      if (!transposed && later > step) x[i] = minus_product(x[i], matrix[i + j * PITCH], x[j]);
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
  Value x[ORDER];
  UNROLL for (int i = 0; i < ORDER; ++i) x[i] = !INVERT ? vector[i] : i == column ? ONE : ZERO;
  sweep(x, matrix, divisors, false, FORWARD_TRANSPOSED, FORWARD_UNIT);
  fence_shared();  // or a triangle that both sweeps read would be kept in registers, and spill
  sweep(x, matrix, divisors, true, BACKWARD_TRANSPOSED, BACKWARD_UNIT);
  UNROLL for (int i = 0; i < ORDER; ++i) vector[i] = x[i];
  if (PIVOTED && FORWARD_TRANSPOSED) interchange(vector, partners, true);
}

typedef struct {
  Value factors[MATRICES * STRIDE] __attribute__((aligned(16)));
  Divisor divisors[MATRICES * VECTOR_PITCH];
  Value vectors[MATRICES * COLUMNS * VECTOR_PITCH];
  int partners[MATRICES * VECTOR_PITCH];
} Staged;

KERNEL(THREADS) triangle_pair(TRIANGLE_PAIR_PARAMETERS) {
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
