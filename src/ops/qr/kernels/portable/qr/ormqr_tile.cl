// Applies all the reflectors to one strip of B for each team, in its registers.
#include "portable/qr/reflect_tile.h"

KERNEL_WITH_RESIDENTS(THREADS, RESIDENTS) ormqr_tile(ORMQR_PARAMETERS) {
  SHARED PaddedExchange exchanges[TEAMS];
  await_previous_kernel();
  const Index strips = (n + TILE_N - 1) / TILE_N;
  const Task task = task_among(strips * batch);
  const Index entry = task.index / strips, first = task.index % strips * TILE_N;
  const Reflectors from = {matrix_at(Value, a, entry),
                           ld_of(a),
                           matrix_at(Value, tau, entry),
                           ld_of(tau),
                           task.is_real ? (int)m : 0,
                           (int)k,
                           adjoint != 0};
  GLOBAL Value* strip = matrix_at(Value, b, entry) + first * ld_of(b);
  Tile tile;
  load_tile(tile, strip, ld_of(b), from.m, (int)(n - first));
  reflect_tile(own_exchange(exchanges), tile, from);
  store_tile(tile, strip, ld_of(b), from.m, (int)(n - first), TILE_M);
}
