// Forms one Q for each team, in its registers. Reflector j finds the columns before j still those of the
// identity, and leaves them so.
#include "portable/qr/reflect_tile.h"

KERNEL_WITH_RESIDENTS(THREADS, RESIDENTS) orgqr_tile(QR_PARAMETERS) {
  SHARED PaddedExchange exchanges[TEAMS];
  await_previous_kernel();
  LOCAL Exchange* shared = own_exchange(exchanges);
  const Task task = task_among(batch);
  GLOBAL Value* matrix = matrix_at(Value, a, task.index);
  const Reflectors from = {
      matrix, ld_of(a), matrix_at(Value, tau, task.index), ld_of(tau), task.is_real ? (int)m : 0,
      (int)k, false};
  Tile tile;
  FOR_COLUMNS(q, 0) {
    const int diagonal = column_of(q) - own_lane();
    FOR_ROWS(r, 0) tile[q][r] = r * LANES == diagonal ? ONE : ZERO;
  }
  Fetched next;
  start_reflecting(shared, &next, from);
  EACH for (int phase = COLUMNS - 1; phase >= 0; --phase) {
    _Pragma("unroll 1") for (int j = min(from.k, (phase + 1) * GROUPS) - 1; j >= phase * GROUPS; --j)
        reflect(shared, tile, &next, from, phase, j);
  }
  sync_global();
  store_tile(tile, matrix, ld_of(a), from.m, (int)n, TILE_M);
}
