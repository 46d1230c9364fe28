// Factors each chunk in place, and puts its R on the stack.
#include "portable/qr/factor_tile.h"
#include "portable/qr/tsqr.h"

KERNEL_WITH_RESIDENTS(THREADS, RESIDENTS) tsqr_reduce(TSQR_PARAMETERS) {
  SHARED PaddedExchange exchanges[TEAMS];
  await_previous_kernel();
  const Chunk chunk = own_chunk(m, n, batch, chunks);
  GLOBAL Value* matrix = matrix_at(Value, a, chunk.entry);
  GLOBAL Value* stacked = matrix_at(Value, stack, chunk.entry);
  copy_top(chunk, (int)n, matrix, ld_of(a), stacked, ld_of(stack));
  Tile tile;
  load_tile(tile, matrix + chunk.first_row, ld_of(a), chunk.rows, (int)k);
  factor_tile(own_exchange(exchanges), tile, (int)k,
              matrix_at(Value, chunk_tau, chunk.entry) + chunk.index * n, 1, chunk.rows > 0);
  store_tile(tile, matrix + chunk.first_row, ld_of(a), chunk.rows, (int)k, TILE_M);
  FOR_COLUMNS(q, 0) {
    const int diagonal = opaque(column_of(q) - own_lane());
    FOR_ROWS(r, 0) tile[q][r] = r * LANES <= diagonal ? tile[q][r] : ZERO;
  }
  store_tile(tile, stacked + (chunk.index + 1) * n, ld_of(stack), min(chunk.rows, (int)n), (int)n, TILE_N);
}
