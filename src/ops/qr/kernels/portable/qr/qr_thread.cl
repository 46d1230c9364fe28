// GEQRF, or with FORMS_Q ORGQR, of very small matrices, each in the registers of one thread.
// Constants: ROWS, COLUMNS, DENSE, and those of `staged_batch.h`, with MATRICES equal to THREADS.
#include "portable/qr/reflector.h"
#include "portable/staged_batch.h"
#include "qr_layout.h"

#define PITCH (ROWS * COLUMNS | 1)  // odd, so that the threads of a warp use different banks
#define FOR_BELOW(i, j) UNROLL for (int i = 0; i < ROWS; ++i) if (i > (j))

typedef Value Matrix[COLUMNS][ROWS];

// Multiplies the columns after j by I - tau v v', with the tail of v in column j.
FUNCTION void reflect(Matrix x, int j, Value tau) {
  UNROLL for (int c = 0; c < COLUMNS; ++c) {
    if (c <= j) continue;
    Value product = x[c][j];
    FOR_BELOW(i, j) product = multiply_add(conjugate(x[j][i]), x[c][i], product);
    const Value weight = multiply(tau, product);
    x[c][j] = add(x[c][j], negate(weight));
    FOR_BELOW(i, j) x[c][i] = minus_product(x[c][i], x[j][i], weight);
  }
}

#if FORMS_Q
FUNCTION void transform(Matrix x, GLOBAL const Value* taus, Index inc, int k) {
  UNROLL for (int j = COLUMNS - 1; j >= 0; --j) {
    const Value tau = j < k ? taus[j * inc] : ZERO;
    FOR_BELOW(i, j) x[j][i] = is_zero(tau) ? ZERO : x[j][i];
    reflect(x, j, tau);
    UNROLL for (int i = 0; i < ROWS; ++i) x[j][i] = i < j    ? ZERO
                                                    : i == j ? add(ONE, negate(tau))
                                                             : minus_product(ZERO, tau, x[j][i]);
  }
}
#else
FUNCTION void transform(Matrix x, GLOBAL Value* taus, Index inc, int k) {
  UNROLL for (int j = 0; j < (ROWS < COLUMNS ? ROWS : COLUMNS); ++j) {
    Real largest = with_largest_part(0, x[j][j]), square = 0;
    FOR_BELOW(i, j) largest = with_largest_part(largest, x[j][i]);
    const int exponent = scaling_exponent(largest);
    FOR_BELOW(i, j) {
      x[j][i] = times_real(x[j][i], two_to(exponent));
      square = plus_square(square, x[j][i]);
    }
    const Reflector h = reflector_of(times_real(x[j][j], two_to(exponent)), square);
    FOR_BELOW(i, j) x[j][i] = multiply(x[j][i], h.inverse);
    x[j][j] = make_value(h.beta * two_to(-exponent), 0);
    taus[j * inc] = h.tau;
    reflect(x, j, conjugate(h.tau));
  }
}
#endif

// Unless told that one resident block will do, the compiler spills a register to make room for more.
KERNEL_WITH_RESIDENTS(THREADS, 1) qr_thread(QR_PARAMETERS) {
  SHARED Value staged[MATRICES * PITCH];
  const Index first = block_index() * MATRICES;
  const int matrices = matrices_from(first, batch);
  await_previous_kernel();
  FOR_EACH_TURN(turn, ROWS, COLUMNS) {
    const Place at = place_of(turn, matrices, ROWS, COLUMNS);
    const Value element = *address_of(a, DENSE, first, at);
    if (at.index == turn * THREADS + thread_index())
      staged[at.matrix * PITCH + at.row + at.column * ROWS] = element;
  }
  sync_global();
  if (thread_index() < matrices) {
    LOCAL Value* own = staged + thread_index() * PITCH;
    Matrix x;
    UNROLL for (int i = 0; i < ROWS * COLUMNS; ++i) x[i / ROWS][i % ROWS] = own[i];
    transform(x, matrix_at(Value, tau, first + thread_index()), ld_of(tau), (int)k);
    UNROLL for (int i = 0; i < ROWS * COLUMNS; ++i) own[i] = x[i / ROWS][i % ROWS];
  }
  sync_block();
  FOR_EACH_TURN(turn, ROWS, COLUMNS) {
    const Place at = place_of(turn, matrices, ROWS, COLUMNS);
    if (at.index == turn * THREADS + thread_index())
      *address_of(a, DENSE, first, at) = staged[at.matrix * PITCH + at.row + at.column * ROWS];
  }
}
