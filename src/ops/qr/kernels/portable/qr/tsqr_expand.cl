// Replaces each chunk by its Q times its rows of the stack.
#include "portable/qr/reflect_tile.h"
#include "portable/qr/tsqr.h"

KERNEL_WITH_RESIDENTS(THREADS, RESIDENTS) tsqr_expand(TSQR_PARAMETERS) {
  SHARED PaddedExchange exchanges[TEAMS];
  await_previous_kernel();
  const Chunk chunk = own_chunk(m, n, batch, chunks);
  GLOBAL Value* matrix = matrix_at(Value, a, chunk.entry);
  GLOBAL const Value* stacked = matrix_at(Value, stack, chunk.entry);
  copy_top(chunk, (int)n, stacked, ld_of(stack), matrix, ld_of(a));
  GLOBAL const Value* tau = matrix_at(Value, chunk_tau, chunk.entry) + chunk.index * n;
  const Reflectors from = {matrix + chunk.first_row, ld_of(a), tau, 1, chunk.rows, (int)k, false};
  Tile tile;
  load_tile(tile, stacked + (chunk.index + 1) * n, ld_of(stack), (int)n, (int)n);
  reflect_tile(own_exchange(exchanges), tile, from);
  sync_global();
  store_tile(tile, matrix + chunk.first_row, ld_of(a), chunk.rows, (int)n, TILE_M);
}
