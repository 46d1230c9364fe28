// SYMV and HEMV, full or packed, for GPUs. A block reads one square tile of the stored triangle, once, and
// multiplies it both ways. Tile (I, J) writes run I of partial vector J, and run J of partial vector I, so
// every run has one writer. `sum_splits.cl` follows.
// Constants: TILE; DOWN threads along a column; WIDTH (which divides the order), PACKS and COLUMNS, which a
// thread loads in a step; RESIDENTS.
#include "portable/vector/packs.h"
#include "portable/vector/view.h"

#define ROWS (PACKS * WIDTH)
#define ACROSS (TILE / COLUMNS)
#define THREADS (DOWN * ACROSS)
#define STEPS (TILE / (DOWN * ROWS))
#define PITCH (TILE + 1)

// With `is_inner`, the whole tile is stored, and no element needs a test.
FUNCTION void multiply_tile(const View* a, bool is_inner, int first_row, int first_column,
                            GLOBAL const Value* x, Index incx, LOCAL Value* of_rows,
                            LOCAL Value* of_columns) {
  const int along = thread_index() % DOWN, aside = thread_index() / DOWN, order = (int)a->rows;
  const bool is_lower = a->below > 0, conjugated = a->options & VIEW_CONJUGATE_ROWS;
  const int column = first_column + aside * COLUMNS;
  Value column_x[COLUMNS], column_sums[COLUMNS];
  UNROLL for (int c = 0; c < COLUMNS; ++c) {
    column_x[c] = is_inner || c < order - column ? conjugate_if(conjugated, x[(column + c) * incx]) : ZERO;
    column_sums[c] = ZERO;
  }

  _Pragma("unroll 1") for (int step = 0; step < STEPS; ++step) {
    const int start = step * DOWN * ROWS + along * WIDTH;
    Pack packs[COLUMNS][PACKS];
    GLOBAL const Value* from = column_of(a, column) + first_row + start;
    UNROLL for (int c = 0; c < COLUMNS; from += a->ld + (WIDTH > 1 ? 0 : (int)a->curve * (column + c)), ++c) {
      UNROLL for (int p = 0; p < PACKS; ++p) {
        const int row = first_row + start + p * DOWN * WIDTH;
        const bool in_triangle = is_lower ? row + WIDTH > column + c : row <= column + c;
        const bool exists = is_inner || (row < order && column + c < order && in_triangle);
        packs[c][p] = load_once(from + p * DOWN * WIDTH, exists);
      }
    }
    UNROLL for (int i = 0; i < ROWS; ++i) {
      const int in_tile = start + i / WIDTH * DOWN * WIDTH + i % WIDTH, row = first_row + in_tile;
      const Value row_x = is_inner || row < order ? conjugate_if(conjugated, x[row * incx]) : ZERO;
      Value sum = ZERO;
      UNROLL for (int c = 0; c < COLUMNS; ++c) {
        const Value element = packs[c][i / WIDTH].at[i % WIDTH];
        if (is_inner || (is_lower ? row > column + c : row < column + c)) {
          sum = multiply_add(element, column_x[c], sum);
          column_sums[c] = multiply_add(conjugate(element), row_x, column_sums[c]);
        } else if (row == column + c) {
          sum = add(sum, scaled(make_value(real_part(element), 0), row_x));
        }
      }
      of_rows[aside * PITCH + in_tile] = sum;
    }
  }
  UNROLL for (int c = 0; c < COLUMNS; ++c) of_columns[along * PITCH + aside * COLUMNS + c] = column_sums[c];
}

KERNEL_WITH_RESIDENTS(THREADS, RESIDENTS)
symv(SCALAR(alpha), VIEW(a), MATRIX(x), MATRIX(partials), Index tiles) {
  SHARED Value of_rows[ACROSS * PITCH];
  SHARED Value of_columns[DOWN * PITCH];
  // Strip J has the tiles from (J, J) down, and the strip that it is paired with fills it up to `tiles + 1`.
  const uint count = tiles, pair = (uint)block_index() / (count + 1),
             position = block_index() - pair * (count + 1);
  const uint pairs = (count + 1) / 2, entry = pair / pairs, strip = pair - entry * pairs;
  const bool in_partner = position >= count - strip;
  const int low = in_partner ? count - 1 - strip : strip, high = in_partner ? position - 1 : strip + position;
  await_previous_kernel();
  if ((in_partner && low == strip) || is_zero(scalar_of(alpha))) return;

  const View view = view_of(a, entry);
  const int tile_row = view.below > 0 ? high : low, tile_column = view.below > 0 ? low : high;
  GLOBAL const Value* xs = vector_at(const Value, x, entry);
  if (high != low && (high + 1) * TILE <= view.rows) {
    multiply_tile(&view, true, tile_row * TILE, tile_column * TILE, xs, inc_of(x), of_rows, of_columns);
  } else {
    multiply_tile(&view, false, tile_row * TILE, tile_column * TILE, xs, inc_of(x), of_rows, of_columns);
  }
  sync_block();

  GLOBAL Value* parts = matrix_at(Value, partials, entry);
  for (int output = thread_index(); output < (high == low ? TILE : 2 * TILE); output += THREADS) {
    const bool is_row = output < TILE;
    const int i = output % TILE;
    Value sum = ZERO;
    if (is_row) {
      UNROLL for (int lane = 0; lane < ACROSS; ++lane) sum = add(sum, of_rows[lane * PITCH + i]);
    }
    if (!is_row || high == low) {
      UNROLL for (int lane = 0; lane < DOWN; ++lane) sum = add(sum, of_columns[lane * PITCH + i]);
    }
    const int place = (is_row ? tile_row : tile_column) * TILE + i;
    if (place < view.rows) {
      parts[(is_row ? tile_column : tile_row) * view.rows + place] =
          conjugate_if(view.options & VIEW_CONJUGATE_ROWS, sum);
    }
  }
}
