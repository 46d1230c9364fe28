// Applies a run of row interchanges to some columns. With SOLVES, the columns right of the panel then become
// rows of U, by substitution with the panel's unit triangle.
//
// One interchange after another would be a chain of trips to memory. So the work-group first works out where
// each row of a chunk of CHUNK interchanges ends up, and then moves them all at once.
// Constants: CHUNK, COLUMNS (for each work-group), THREADS, SOLVES, WIDE_PIVOTS, and BY_ROWS, under which B
// is transposed, so that its columns trade places. With SOLVES there is only one chunk.
#include "lu_layout.h"
#include "portable/factor.h"

// The first CHUNK moves fill the chunk's own rows, and the others the rows that those were swapped with.
#define MOVES (2 * CHUNK)
#define PITCH (MOVES + 1)
#define NOWHERE (-1)

// Neighbouring threads take neighbouring elements.
#define FOR_EACH_MOVE(move, column)                                                         \
  _Pragma("unroll 8") for (int i = thread_index(), move, column;                            \
                           move = BY_ROWS ? i / COLUMNS : i % MOVES,                        \
                           column = BY_ROWS ? i % COLUMNS : i / MOVES, i < MOVES * COLUMNS; \
                           i += THREADS)

// Which row's contents lie in `row` after the chunk's first `swaps` interchanges.
FUNCTION int source_of(int row, LOCAL const int* partners, int top, int swaps) {
  _Pragma("unroll 8") for (int i = swaps - 1; i >= 0; --i) row = partners[i] == row ? top + i : row;
  return row;
}

FUNCTION void substitute(LOCAL Value* moved, int columns, LOCAL const Value* triangle, int rows) {
#if THREADS < COLUMNS
  for (int column = thread_index(); column < columns; column += THREADS) {
    LOCAL Value* x = moved + column * PITCH;
    for (int j = 0; j < rows; ++j) {
      for (int i = j + 1; i < rows; ++i) x[i] = minus_product(x[i], triangle[i + j * CHUNK], x[j]);
    }
  }
#else  // a column for each thread, in its registers
  if (thread_index() >= columns) return;
  LOCAL Value* column = moved + thread_index() * PITCH;
  Value x[CHUNK];
  UNROLL for (int i = 0; i < CHUNK; ++i) x[i] = column[i];
  UNROLL for (int j = 0; j < CHUNK; ++j) {
    column[j] = x[j];
    UNROLL for (int i = j + 1; i < CHUNK; ++i) x[i] = minus_product(x[i], triangle[i + j * CHUNK], x[j]);
  }
#endif
}

KERNEL(THREADS) lu_swap(LU_SWAP_PARAMETERS) {
  SHARED Value moved[COLUMNS * PITCH];
  SHARED Value triangle[SOLVES ? CHUNK * CHUNK : 1] __attribute__((aligned(16)));
  SHARED int partners[CHUNK], sources[MOVES], targets[MOVES];
  const uint left_groups = (left + COLUMNS - 1) / COLUMNS,
             groups = left_groups + (right + COLUMNS - 1) / COLUMNS;
  const uint entry = (uint)block_index() / groups, group = (uint)block_index() % groups;
  const bool is_right = group >= left_groups, solves = SOLVES && is_right;
  const Index start = is_right ? left + gap + (Index)(group - left_groups) * COLUMNS : (Index)group * COLUMNS;
  const int columns = (int)min((Index)COLUMNS, (is_right ? left + gap + right : left) - start);
  const Index row_step = BY_ROWS ? ld_of(b) : 1, column_step = BY_ROWS ? 1 : ld_of(b);
  await_previous_kernel();
  GLOBAL Value* matrix = matrix_at(Value, b, entry) + start * column_step;

  const int chunks = SOLVES ? 1 : (int)((count + CHUNK - 1) / CHUNK);
  for (int turn = 0; turn < chunks; ++turn) {
    const int top = (int)first + (undoes ? chunks - 1 - turn : turn) * CHUNK;
    const int swaps = (int)min((Index)CHUNK, first + count - top);
    for (int i = thread_index(); i < swaps; i += THREADS)
      partners[i] = partner_of(matrix_at(const Pivot, pivots, entry), top + i, (int)rows);
    if (solves) {
      GLOBAL const Value* panel = matrix_at(const Value, a, entry);
      _Pragma("unroll 8") for (int i = thread_index(); i < CHUNK * CHUNK; i += THREADS) {
        const int row = i % CHUNK, column = i / CHUNK;
        triangle[i] = row > column && row < swaps ? panel[row + column * ld_of(a)] : ZERO;
      }
    }
    sync_block();
    for (int move = thread_index(); move < MOVES; move += THREADS) {
      const int i = move % CHUNK;
      int source = NOWHERE, target = NOWHERE;
      if (i < swaps && (move < CHUNK || partners[i] >= top + swaps)) {
        target = move < CHUNK ? top + i : partners[i];
        source = source_of(partners[i], partners, top, move < CHUNK ? i : swaps);
      }
      if (source == target && !solves) source = target = NOWHERE;
      sources[move] = undoes ? target : source;
      targets[move] = undoes ? source : target;
    }
    sync_block();
    FOR_EACH_MOVE(move, column) {
      const bool is_real = column < columns && sources[move] != NOWHERE;
      moved[move + column * PITCH] = is_real ? matrix[sources[move] * row_step + column * column_step] : ZERO;
    }
    sync_global();
#if SOLVES
    if (solves) substitute(moved, columns, triangle, swaps);
    sync_block();
#endif
    FOR_EACH_MOVE(move, column) {
      if (column < columns && targets[move] != NOWHERE)
        matrix[targets[move] * row_step + column * column_step] = moved[move + column * PITCH];
    }
    sync_global();
  }
}
