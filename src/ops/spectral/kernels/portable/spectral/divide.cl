// The values and vectors of a tridiagonal or bidiagonal matrix, by divide and conquer from single columns up.
// Constants: HERMITIAN and THREADS. IN_TYPE is real.
//
// Under `leaf_depth` a block owns whole nodes, and runs all their merges. Above, a node is shared by several
// blocks, so each phase is a launch, and GEMM multiplies.
#include "portable/spectral/merge.h"

#define SIDES (HERMITIAN ? 1 : 2)
#define FOR_OWN_COLUMNS(column) \
  for (int column = own_first + thread_index(); column < own_end; column += THREADS)
#define SQUARE(index) (all_squares + (index)*size * ld)

FUNCTION Merge at_column(Merge m, int column, int depth, Index span, Index size) {
  const Index node = ((((Index)column + 1) << depth) - 1) / span;
  m.first = (int)DIVIDE_BOUNDARY(node, depth, span, size);
  m.middle = (int)DIVIDE_BOUNDARY(2 * node + 1, depth + 1, span, size);
  m.end = (int)DIVIDE_BOUNDARY(node + 1, depth, span, size);
  return m;
}

// The other nodes just pass their one child on.
FUNCTION bool has_two_children(Merge m) { return m.first < m.middle && m.middle < m.end; }

FUNCTION void run_phase(int phase, Merge m, int column, int depth, GLOBAL Real* all_squares, Index size,
                        Index ld) {
  if (phase == DIVIDE_VECTORS) {
    for (int side = 0; side < SIDES; ++side) {
      GLOBAL Real* vector = SQUARE(DIVIDE_MIX(side)) + column;
      for (int i = m.first; i < m.end; ++i) vector[i * ld] = i == column;
      if (has_two_children(m)) make_vector(m, column, side == DIVIDE_LEFT, vector, ld);
    }
  } else if (phase == DIVIDE_MULTIPLY) {
    const int row = column, first = row < m.middle ? m.first : m.middle,
              end = row < m.middle ? m.middle : m.end;
    for (int side = 0; side < SIDES; ++side) {
      GLOBAL const Real* children = SQUARE(DIVIDE_BASIS(side, depth + 1)) + row;
      GLOBAL const Real* mix = SQUARE(DIVIDE_MIX(side));
      for (int j = m.first; j < m.end; ++j) {
        Real sum = 0;
        for (int k = first; k < end; ++k) sum = fma(children[k * ld], mix[j + k * ld], sum);
        SQUARE(DIVIDE_BASIS(side, depth))[row + j * ld] = sum;
      }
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
  const Index entry = block_index() >> leaf_depth, leaf = block_index() - (entry << leaf_depth);
  const int own_first = (int)DIVIDE_BOUNDARY(leaf, leaf_depth, span, size);
  const int own_end = (int)DIVIDE_BOUNDARY(leaf + 1, leaf_depth, span, size);
  GLOBAL Real* all_squares = matrix_at(Real, squares, entry);
  const Index ld = ld_of(squares);
  const Merge m = {0,
                   0,
                   0,
                   matrix_at(Real, band, entry),
                   matrix_at(Real, reals, entry),
                   matrix_at(int, indices, entry),
                   ld_of(reals)};

  if (phases & DIVIDE_START) {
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
