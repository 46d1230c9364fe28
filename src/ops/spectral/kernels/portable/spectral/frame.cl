// What comes before and after a reduction: a scaled copy of A, and the results in the caller's form.
// Constants: THREADS.
#include "portable/spectral/numbers.h"

// A thread takes this many elements at a time, so that it does not wait for each load in turn.
#define AT_ONCE 4
#define FOR_HELD(k) UNROLL for (int k = 0; k < AT_ONCE; ++k)

// The elements of one thread. They are counted down the columns, with divisions only at the start.
typedef struct {
  int row[AT_ONCE], column[AT_ONCE];
  int rows, columns;
  int down, across;  // from one turn to the next
} Walk;

FUNCTION Walk walk_of(Index rows, Index columns, Index teams) {
  Walk w;
  const uint step = (uint)teams * THREADS * AT_ONCE;
  w.rows = (int)rows, w.columns = (int)columns;
  w.down = step % (uint)rows, w.across = step / (uint)rows;
  FOR_HELD(k) {
    const uint index = ((uint)block_index() % (uint)teams * AT_ONCE + k) * THREADS + thread_index();
    w.row[k] = index % (uint)rows, w.column[k] = index / (uint)rows;
  }
  return w;
}

FUNCTION void advance(Walk* w) {
  FOR_HELD(k) {
    const bool wraps = w->row[k] >= w->rows - w->down;
    w->row[k] += wraps ? w->down - w->rows : w->down;
    w->column[k] = (int)min((uint)w->column[k] + w->across + wraps, (uint)w->columns);
  }
}

#define FOR_TEAM_SHARE(w, rows, columns_) \
  for (Walk w = walk_of(rows, columns_, teams); w.column[0] < w.columns; advance(&w))
#define FOR_INSIDE(k, w) FOR_HELD(k) if (w.column[k] < w.columns)

FUNCTION Value element_of(GLOBAL const Value* a, Index ld, Index seen, int row, int column) {
  const bool is_mirrored =
      seen == SEEN_ADJOINT || (seen == SEEN_LOWER && row < column) || (seen == SEEN_UPPER && row > column);
  const Value v = a[is_mirrored ? column + row * ld : row + column * ld];
  return seen >= SEEN_LOWER && row == column ? make_value(real_part(v), 0) : is_mirrored ? conjugate(v) : v;
}

FUNCTION Real block_peak(LOCAL Real* partial, Real mine) {
  const int heads = THREADS < 8 ? THREADS : 8;
  partial[thread_index()] = mine;
  sync_block();
  for (int i = thread_index() % heads; i < THREADS; i += heads) mine = fmax(mine, partial[i]);
  partial[THREADS + thread_index()] = mine;
  sync_block();
  for (int i = 0; i < heads; ++i) mine = fmax(mine, partial[THREADS + i]);
  return mine;
}

FUNCTION Real own_peak(GLOBAL const Value* a, Index ld, Index seen, Index rows, Index columns, Index teams) {
  Real peak = 0;
  FOR_TEAM_SHARE(w, rows, columns) {
    Value held[AT_ONCE];
    FOR_HELD(k) held[k] = ZERO;
    FOR_INSIDE(k, w) held[k] = element_of(a, ld, seen, w.row[k], w.column[k]);
    FOR_HELD(k) peak = peak_with(peak, held[k]);
  }
  return peak;
}

KERNEL(THREADS) measure(MEASURE_PARAMETERS) {
  SHARED Real partial[2 * THREADS];
  await_previous_kernel();
  const Index entry = (uint)block_index() / (uint)teams;
  const Real peak =
      block_peak(partial, own_peak(matrix_at(Value, a, entry), ld_of(a), seen, rows, columns, teams));
  if (thread_index() == 0) matrix_at(Real, peaks, entry)[1 + block_index() - entry * teams] = peak;
}

// A block that has a matrix to itself needs no `measure` before it.
KERNEL(THREADS) load(LOAD_PARAMETERS) {
  SHARED Real partial[2 * THREADS];
  await_previous_kernel();
  const Index entry = (uint)block_index() / (uint)teams;
  GLOBAL const Value* matrix = matrix_at(Value, a, entry);
  GLOBAL Real* known = matrix_at(Real, peaks, entry);
  Real peak = teams == 1 ? own_peak(matrix, ld_of(a), seen, rows, columns, teams) : 0;
  for (int team = thread_index(); teams > 1 && team < teams; team += THREADS)
    peak = fmax(peak, known[1 + team]);
  peak = block_peak(partial, peak);
  if (block_index() == entry * teams && thread_index() == 0) known[0] = peak;

  GLOBAL Value* copy = matrix_at(Value, work, entry);
  FOR_TEAM_SHARE(w, rows, columns) {
    Value held[AT_ONCE];
    FOR_INSIDE(k, w) held[k] = element_of(matrix, ld_of(a), seen, w.row[k], w.column[k]);
    FOR_INSIDE(k, w) copy[w.row[k] + w.column[k] * ld_of(work)] = normalized(held[k], peak);
  }
}

// Copies a matrix into the corner of another, whose rest becomes the identity's.
KERNEL(THREADS) place(PLACE_PARAMETERS) {
  await_previous_kernel();
  const Index entry = (uint)block_index() / (uint)teams;
  const bool is_void = how & PLACE_RESULT && *matrix_at(Real, peaks, entry) == UNBOUNDED;
  const bool is_adjoint = how & PLACE_ADJOINT;
  GLOBAL Value* result = matrix_at(Value, target, entry);
  FOR_TEAM_SHARE(stored, is_adjoint ? columns : rows, is_adjoint ? rows : columns) {
    Value held[AT_ONCE];
    FOR_INSIDE(k, stored) {
      const int row = is_adjoint ? stored.column[k] : stored.row[k];
      const int column = is_adjoint ? stored.row[k] : stored.column[k];
      held[k] = row == column ? ONE : ZERO;
      if (row < source_rows && column < source_columns && !(how & PLACE_TRIANGLE && row > column)) {
        const Index at =
            row + (how & PLACE_ORDERED ? matrix_at(int, order, entry)[column] : column) * ld_of(source);
        held[k] = how & PLACE_REAL ? make_value(matrix_at(Real, source, entry)[at], 0)
                                   : matrix_at(Value, source, entry)[at];
      }
    }
    FOR_INSIDE(k, stored) {
      const Value v = is_void ? make_value(NOT_A_NUMBER, NOT_A_NUMBER) : held[k];
      result[stored.row[k] + stored.column[k] * ld_of(target)] = is_adjoint ? conjugate(v) : v;
    }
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
