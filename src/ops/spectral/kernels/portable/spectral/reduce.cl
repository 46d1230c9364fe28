// Householder reduction of a Hermitian matrix to tridiagonal form, or of a tall one to bidiagonal form.
// Constants: HERMITIAN, THREADS and IS_CPU.
//
// A step has two phases. `reflect` brings one column up to date, and makes its reflector. `sweep` passes once
// over the rest: it applies the reflector of the step before, and multiplies by the new one. The steps of a
// bidiagonal reduction work on A and on its conjugate transpose by turns, so they all deal with a column.
// One block may run many steps. Where several share a sweep, each phase is a launch.
#include "portable/spectral/householder.h"

// The loads that a thread starts before it waits for one.
#define IN_FLIGHT (IS_CPU ? 1 : IS_COMPLEX ? 4 : 8)

typedef struct {
  GLOBAL Value* matrix;
  Index ld;
  bool is_adjoint;  // the step works on the conjugate transpose of `matrix`
  bool is_first;
  int rows, columns;
  int column;
  int top;                  // the reflector's first row, where it holds 1
  GLOBAL Value* reflector;  // like the other vectors, it is indexed from row 0
  GLOBAL Value* tau;
  GLOBAL const Value* previous;
  GLOBAL const Value* previous_tau;
  GLOBAL Value* product;  // of the last sweep
  GLOBAL Value* update;   // the previous reflector takes update * previous' from the matrix
} Step;

// The same bits in every thread. It also orders global memory.
FUNCTION Real block_sum(LOCAL Real* partial, Real mine) {
  const int heads = THREADS < 16 ? THREADS : 16;
  partial[thread_index()] = mine;
  sync_global();
  if (thread_index() < heads) {
    for (int i = thread_index() + heads; i < THREADS; i += heads) mine += partial[i];
    partial[thread_index()] = mine;
  }
  sync_block();
  Real sum = 0;
  for (int i = 0; i < heads; ++i) sum += partial[i];
  sync_block();
  return sum;
}

#define FOR_ROWS(row, from) for (int row = (from) + thread_index(); row < s.rows; row += THREADS)

// Leaves the column in `reflector`. Returns this thread's share of the squares under `top`.
FUNCTION Real update_column(Step s, LOCAL Real* partial) {
  const Value tau = s.is_first ? ZERO : *s.previous_tau;
#if HERMITIAN
  // Reflecting both sides takes update * previous' and its conjugate transpose, which must not overlap.
  Real overlap = 0;
  FOR_ROWS(i, s.is_first ? s.rows : s.column)
  overlap += real_part(multiply(conjugate(s.product[i]), s.previous[i]));
  const Real shift = -squared(tau) / 2 * block_sum(partial, overlap);
  const Value corner =
      s.is_first || s.rows == 0 ? ZERO : multiply_add(tau, s.product[s.column], make_value(shift, 0));
#endif
  Real tail = 0;
  FOR_ROWS(i, HERMITIAN ? s.column : s.top) {
    Value element = s.is_adjoint ? conjugate(s.matrix[s.column + i * s.ld]) : s.matrix[i + s.column * s.ld];
    Value update = s.is_first ? ZERO : multiply(tau, s.product[i]);
#if HERMITIAN
    update = add(update, times_real(s.previous[i], shift));
    element = minus_product(element, s.previous[i], conjugate(corner));
#endif
    element = minus(element, update);
    s.update[i] = update;
    s.reflector[i] = element;
    if (i > s.top) tail += squared(element);
  }
  return tail;
}

FUNCTION void reflect(Step s, LOCAL Real* partial, GLOBAL Real* beside) {
  const Real tail = block_sum(partial, update_column(s, partial));
  const Reflector h = reflector_of(s.top < s.rows ? s.reflector[s.top] : ZERO, tail);
  sync_global();
  FOR_ROWS(i, s.top) s.reflector[i] = i == s.top ? ONE : multiply(s.reflector[i], h.factor);
  if (thread_index() != 0 || s.rows == 0) return;
  *s.tau = h.tau;
  *beside = h.beta;
  if (HERMITIAN) beside[-1] = real_part(s.reflector[s.column]);
}

// Updates every `stride`th row of one column, and returns the column's conjugate times the reflector.
FUNCTION Value sweep_column(Step s, bool is_adjoint, int column, int first, int stride) {
  GLOBAL Value* line = s.matrix + (is_adjoint ? column : column * s.ld);
  const Index step = is_adjoint ? s.ld : 1;
  const Value previous = s.previous[column];
  const Value update = HERMITIAN ? s.update[column] : ZERO;
  Value sum = ZERO;
  for (; first < s.rows; first += IN_FLIGHT * stride) {
    Value held[IN_FLIGHT];  // the conjugates of the column's elements
    UNROLL for (int k = 0; k < IN_FLIGHT; ++k) {
      const int i = first + k * stride;
      held[k] = i >= s.rows ? ZERO : is_adjoint ? line[i * step] : conjugate(line[i * step]);
    }
    UNROLL for (int k = 0; k < IN_FLIGHT; ++k) {
      const int i = min(first + k * stride, s.rows - 1);
      held[k] = minus_product(held[k], conjugate(s.update[i]), previous);
      if (HERMITIAN) held[k] = minus_product(held[k], conjugate(s.previous[i]), update);
      sum = multiply_add(held[k], first + k * stride < s.rows ? s.reflector[i] : ZERO, sum);
    }
    UNROLL for (int k = 0; k < IN_FLIGHT; ++k) {
      const int i = first + k * stride;
      if (i < s.rows) line[i * step] = is_adjoint ? held[k] : conjugate(held[k]);
    }
  }
  return sum;
}

FUNCTION void sweep(Step s, LOCAL Value* partial, int team, int teams) {
  // A GPU does best with neighbouring threads on neighbouring columns, and a Hermitian matrix allows either.
  const bool is_adjoint = HERMITIAN ? !IS_CPU : s.is_adjoint;
  const int first = s.column + 1;
  // As many threads share a column as keeps them all busy, and enough to read whole sectors.
  int parts = is_adjoint ? 1 : min(THREADS, 8);
  while (parts < min(THREADS, 32) && THREADS / (2 * parts) * teams >= s.columns - first) parts *= 2;
  const int width = THREADS / parts;
  const int part = is_adjoint ? thread_index() / width : thread_index() % parts;
  const int lane = is_adjoint ? thread_index() % width : thread_index() / parts;

  for (int start = first + team * width; start < s.columns; start += teams * width) {
    const bool is_inside = start + lane < s.columns;
    partial[lane + part * width] =
        is_inside ? sweep_column(s, is_adjoint, start + lane, s.top + part, parts) : ZERO;
    sync_block();
    if (thread_index() < min(width, s.columns - start)) {
      Value sum = ZERO;
      for (int i = 0; i < parts; ++i) sum = add(sum, partial[thread_index() + i * width]);
      s.product[start + thread_index()] = sum;
    }
    sync_block();
  }
}

KERNEL(THREADS) reduce(REDUCE_PARAMETERS) {
  SHARED Value partial[THREADS];
  await_previous_kernel();
  const Index entry = block_index() / teams;
  GLOBAL Value* matrix = matrix_at(Value, work, entry);
  GLOBAL Value* vectors = matrix_at(Value, lines, entry);
  // The left reflectors stay in the matrix. The right ones become columns too, so that ORMQR can apply them.
  GLOBAL Value* rights = matrix_at(Value, right, entry);

  for (int step = (int)first_step; step < end_step; ++step) {
    const int before = max(step - 1, 0);
    const int side = HERMITIAN ? 0 : step % 2, column = HERMITIAN ? step : step / 2;
    const int side_before = HERMITIAN ? 0 : before % 2, column_before = HERMITIAN ? before : before / 2;
    Step s;
    s.matrix = matrix;
    s.ld = ld_of(work);
    s.is_adjoint = side == 1;
    s.is_first = step == 0;
    s.rows = (int)(side ? columns : rows);
    s.columns = (int)(side ? rows : columns);
    s.column = column;
    s.top = column + (HERMITIAN ? 1 : side);
    s.reflector = side ? rights + column * ld_of(right) : matrix + column * s.ld;
    s.previous = side_before ? rights + column_before * ld_of(right) : matrix + column_before * s.ld;
    s.tau = vectors + (LINE_LEFT_TAU + side) * ld_of(lines) + column;
    s.previous_tau = vectors + (LINE_LEFT_TAU + side_before) * ld_of(lines) + column_before;
    s.product = vectors + LINE_PRODUCT * ld_of(lines);
    s.update = vectors + LINE_UPDATE * ld_of(lines);

    // A phase that is left out gets nothing to do. Barriers under a condition crash PoCL's compiler.
    Step reflected = s, swept = s;
    if (!(phases & REDUCE_REFLECT)) reflected.rows = 0;
    if (!(phases & REDUCE_SWEEP)) swept.columns = 0;
    reflect(reflected, (LOCAL Real*)partial,
            matrix_at(Real, band, entry) + (HERMITIAN ? 2 * step + 1 : step));
    sync_global();
    sweep(swept, partial, (int)(block_index() % teams), (int)teams);
    sync_global();
  }
}
