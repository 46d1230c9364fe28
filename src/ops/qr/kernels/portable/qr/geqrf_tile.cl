// QR of one matrix for each team, in its registers.
#include "portable/qr/factor_tile.h"

KERNEL_WITH_RESIDENTS(THREADS, RESIDENTS) geqrf_tile(QR_PARAMETERS) {
  SHARED PaddedExchange exchanges[TEAMS];
  await_previous_kernel();
  const Task task = task_among(batch);
  const int rows = task.is_real ? (int)m : 0;
  GLOBAL Value* matrix = matrix_at(Value, a, task.index);
  Tile tile;
  load_tile(tile, matrix, ld_of(a), rows, (int)n);
  factor_tile(own_exchange(exchanges), tile, (int)k, matrix_at(Value, tau, task.index), ld_of(tau),
              task.is_real);
  store_tile(tile, matrix, ld_of(a), rows, (int)n, TILE_M);
}
