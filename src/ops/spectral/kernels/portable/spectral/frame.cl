// What comes before and after a reduction: a scaled copy of A, and the results in the caller's form.
// Constants: THREADS.
#include "portable/spectral/numbers.h"

#define FOR_TEAM_SHARE(index, count)                                                    \
  for (Index index = block_index() % teams * THREADS + thread_index(); index < (count); \
       index += teams * THREADS)

FUNCTION Value element_of(GLOBAL const Value* a, Index ld, Index seen, Index row, Index column) {
  const bool is_mirrored =
      seen == SEEN_ADJOINT || (seen == SEEN_LOWER && row < column) || (seen == SEEN_UPPER && row > column);
  const Value v = is_mirrored ? conjugate(a[column + row * ld]) : a[row + column * ld];
  return seen >= SEEN_LOWER && row == column ? make_value(real_part(v), 0) : v;
}

FUNCTION Real block_peak(LOCAL Real* partial, Real mine) {
  partial[thread_index()] = mine;
  sync_block();
  for (int i = 0; i < THREADS; ++i) mine = fmax(mine, partial[i]);
  return mine;
}

KERNEL(THREADS) measure(MEASURE_PARAMETERS) {
  SHARED Real partial[THREADS];
  await_previous_kernel();
  const Index entry = block_index() / teams;
  GLOBAL const Value* matrix = matrix_at(Value, a, entry);
  Real peak = 0;
  FOR_TEAM_SHARE(i, rows * columns)
  peak = peak_with(peak, element_of(matrix, ld_of(a), seen, i % rows, i / rows));
  peak = block_peak(partial, peak);
  if (thread_index() == 0) matrix_at(Real, peaks, entry)[1 + block_index() % teams] = peak;
}

KERNEL(THREADS) load(LOAD_PARAMETERS) {
  SHARED Real partial[THREADS];
  await_previous_kernel();
  const Index entry = block_index() / teams;
  GLOBAL Real* known = matrix_at(Real, peaks, entry);
  Real peak = 0;
  for (int team = thread_index(); team < teams; team += THREADS) peak = fmax(peak, known[1 + team]);
  peak = block_peak(partial, peak);
  if (block_index() % teams == 0 && thread_index() == 0) known[0] = peak;

  GLOBAL const Value* matrix = matrix_at(Value, a, entry);
  GLOBAL Value* copy = matrix_at(Value, work, entry);
  FOR_TEAM_SHARE(i, rows * columns) {
    const Index row = i % rows, column = i / rows;
    copy[row + column * ld_of(work)] = normalized(element_of(matrix, ld_of(a), seen, row, column), peak);
  }
}

// Copies a matrix into the corner of another, whose rest becomes the identity's.
KERNEL(THREADS) place(PLACE_PARAMETERS) {
  await_previous_kernel();
  const Index entry = block_index() / teams;
  const bool is_void = how & PLACE_RESULT && *matrix_at(Real, peaks, entry) == UNBOUNDED;
  const bool is_adjoint = how & PLACE_ADJOINT;
  const Index stored_rows = is_adjoint ? columns : rows;
  FOR_TEAM_SHARE(i, rows * columns) {
    const Index inner = i % stored_rows, outer = i / stored_rows;
    const Index row = is_adjoint ? outer : inner, column = is_adjoint ? inner : outer;
    Value v = row == column ? ONE : ZERO;
    if (row < source_rows && column < source_columns && !(how & PLACE_TRIANGLE && row > column)) {
      const Index at =
          row + (how & PLACE_ORDERED ? matrix_at(int, order, entry)[column] : column) * ld_of(source);
      v = how & PLACE_REAL ? make_value(matrix_at(Real, source, entry)[at], 0)
                           : matrix_at(Value, source, entry)[at];
    }
    if (is_void) v = make_value(NOT_A_NUMBER, NOT_A_NUMBER);
    matrix_at(Value, target, entry)[inner + outer * ld_of(target)] = is_adjoint ? conjugate(v) : v;
  }
}

// A thread for each value finds its rank, and undoes the scaling.
KERNEL(THREADS) sort_values(SORT_VALUES_PARAMETERS) {
  await_previous_kernel();
  const Index places = count > 0 ? count : 1, index = block_index() * THREADS + thread_index();
  const Index entry = index / places;
  const int mine = (int)(index % places);
  if (entry >= batch) return;
  const Real peak = count > 0 ? *matrix_at(Real, peaks, entry) : 0;
  if (mine == 0 && (peak == UNBOUNDED || !keeps_info)) *matrix_at(int, info, entry) = peak == UNBOUNDED;
  if (count == 0) return;

  GLOBAL const Real* all = matrix_at(Real, found, entry);
  const Real sign = descending ? -1 : 1;
  int rank = 0;
  for (int i = 0; i < count; ++i) rank += precedes(sign * all[i], i, sign * all[mine], mine);
  matrix_at(Real, values, entry)[rank * ld_of(values)] = restored(all[mine], peak);
  matrix_at(int, order, entry)[rank] = mine;
}
