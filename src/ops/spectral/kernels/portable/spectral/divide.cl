// The values and vectors of a tridiagonal or bidiagonal matrix, by divide and conquer from single columns up.
// Constants: HERMITIAN, THREADS and LANES. IN_TYPE is real.
//
// A block runs all the merges inside its leaves. Above those, a node is shared by several
// blocks, so each phase is a launch, and GEMM multiplies.
#include "portable/spectral/merge.h"

#define SIDES (HERMITIAN ? 1 : 2)
#define FOR_OWN_COLUMNS(column) for (int column = own_first; column < own_end; column += (int)width)
#define SQUARE(index) (all_squares + (index)*size * ld)

FUNCTION Merge at_column(Merge m, int column, int depth, Index span, Index size) {
  const Index node = ((((uint)column + 1) << depth) - 1) / (uint)span;
  m.first = (int)DIVIDE_BOUNDARY(node, depth, span, size);
  m.middle = (int)DIVIDE_BOUNDARY(2 * node + 1, depth + 1, span, size);
  m.end = (int)DIVIDE_BOUNDARY(node + 1, depth, span, size);
  return m;
}

// The other nodes just pass their one child on.
FUNCTION bool has_two_children(Merge m) { return m.first < m.middle && m.middle < m.end; }

// One row of the children's vectors, times the merge's matrix.
FUNCTION void multiply_row(Merge m, int row, GLOBAL const Real* children, GLOBAL const Real* mix,
                           GLOBAL Real* result, Index ld) {
  const int first = row < m.middle ? m.first : m.middle, end = row < m.middle ? m.middle : m.end;
  for (int j = m.first + 4 * own_lane(); j < m.end; j += 4 * LANES) {
    Real sums[4] = {0, 0, 0, 0};
    for (int k = first; k < end; ++k) {
      const Real element = children[row + k * ld];
      UNROLL for (int i = 0; i < 4; ++i) {
        if (j + i < m.end) sums[i] = fma(element, mix[j + i + k * ld], sums[i]);
      }
    }
    UNROLL for (int i = 0; i < 4; ++i) {
      if (j + i < m.end) result[row + (j + i) * ld] = sums[i];
    }
  }
}

FUNCTION void run_phase(int phase, Merge m, int column, int depth, GLOBAL Real* all_squares, Index size,
                        Index ld) {
  if (phase == DIVIDE_VECTORS) {
    for (int side = 0; side < SIDES; ++side) {
      GLOBAL Real* vector = SQUARE(DIVIDE_MIX(side)) + column;
      FOR_LANES(i, m.first, m.end) vector[i * ld] = i == column;
      sync_lanes();
      if (has_two_children(m)) make_vector(m, column, side == DIVIDE_LEFT, vector, ld);
    }
  } else if (phase == DIVIDE_MULTIPLY) {
    for (int side = 0; side < SIDES; ++side) {
      multiply_row(m, column, SQUARE(DIVIDE_BASIS(side, depth + 1)), SQUARE(DIVIDE_MIX(side)),
                   SQUARE(DIVIDE_BASIS(side, depth)), ld);
    }
  } else if (has_two_children(m)) {
    if (phase == DIVIDE_SORT) sort_pole(m, column, SQUARE(DIVIDE_BASIS(DIVIDE_RIGHT, depth + 1)), ld);
    if (phase == DIVIDE_DEFLATE && column == m.first) deflate(m);
    if (phase == DIVIDE_ROOTS) find_root(m, column);
    if (phase == DIVIDE_WEIGHTS) refit_weight(m, column);
  }
}

KERNEL(THREADS) divide(DIVIDE_PARAMETERS) {
  await_previous_kernel();
  const int leaves = THREADS / LANES / (int)width, own_leaf = thread_index() / LANES / (int)width;
  const Index task = block_index() * leaves + own_leaf, leaf = task & (((Index)1 << leaf_depth) - 1);
  const bool has_task = own_leaf < leaves && task >> leaf_depth < batch;
  const Index entry = has_task ? task >> leaf_depth : 0;
  const int own_first =
      (int)DIVIDE_BOUNDARY(leaf, leaf_depth, span, size) + thread_index() / LANES % (int)width;
  const int own_end = has_task ? (int)DIVIDE_BOUNDARY(leaf + 1, leaf_depth, span, size) : 0;
  GLOBAL Real* all_squares = matrix_at(Real, squares, entry);
  const Index ld = ld_of(squares);
  const Merge m = {0,
                   0,
                   0,
                   matrix_at(Real, band, entry),
                   matrix_at(Real, reals, entry),
                   matrix_at(int, indices, entry),
                   ld_of(reals)};

  if (phases & DIVIDE_START && own_lane() == 0) {
    FOR_OWN_COLUMNS(j) {
      // Each merge of a tridiagonal matrix adds its coupling back to the two diagonal elements beside it.
      VALUES[j] =
          HERMITIAN ? m.band[2 * j] - fabs(m.band[2 * j + 1]) - (j > 0 ? fabs(m.band[2 * j - 1]) : 0) : 0;
      for (int side = 0; side < SIDES; ++side) SQUARE(DIVIDE_BASIS(side, deepest + 1))[j + j * ld] = 1;
    }
  }
  for (int depth = (int)deepest; depth >= shallowest; --depth) {
    for (int phase = DIVIDE_SORT; phase <= DIVIDE_MULTIPLY; phase *= 2) {
      sync_global();
      if (phases & phase) {
        FOR_OWN_COLUMNS(j)
        run_phase(phase, at_column(m, j, depth, span, size), j, depth, all_squares, size, ld);
      }
    }
  }
}
