// Factors each chunk in place, and puts its R on the stack.
#include "portable/qr/factor_tile.h"
#include "portable/qr/tsqr.h"

KERNEL(THREADS) tsqr_reduce(TSQR_PARAMETERS) {
  SHARED Exchange exchanges[TEAMS];
  await_previous_kernel();
  const Chunk chunk = own_chunk(m, n, batch, chunks);
  GLOBAL Value* matrix = matrix_at(Value, a, chunk.entry);
  GLOBAL Value* stacked = matrix_at(Value, stack, chunk.entry);
  copy_top(chunk, (int)n, matrix, ld_of(a), stacked, ld_of(stack));
  Tile tile;
  load_tile(tile, matrix + chunk.first_row, ld_of(a), chunk.rows, (int)k);
  factor_tile(own_exchange(exchanges), tile, (int)k, matrix_at(Value, chunk_tau, chunk.entry) + chunk.index * n, 1,
              chunk.rows > 0);
  store_tile(tile, matrix + chunk.first_row, ld_of(a), chunk.rows, (int)k);
  FOR_COLUMNS(q, 0) {
    GLOBAL Value* column = stacked + (chunk.index + 1) * n + column_of(q) * ld_of(stack);
    FOR_ROWS(r, 0) {
      if (r * LANES < TILE_N && row_of(r) < n && column_of(q) < n && chunk.rows > 0)
        column[row_of(r)] = row_of(r) <= column_of(q) ? tile[q][r] : ZERO;
    }
  }
}
