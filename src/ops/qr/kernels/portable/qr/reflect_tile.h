// Applies reflectors from global memory to a tile in registers, one after another. While one is applied, the
// next goes into shared memory, and the one after it is on its way to registers.
#include "portable/qr/tile.h"

typedef struct {
  GLOBAL const Value* tails;
  Index ld;
  GLOBAL const Value* tau;
  Index inc;
  int m, k;
  bool adjoint;  // Q' takes the reflectors first to last, and Q last to first
} Reflectors;

// This thread's share of one reflector.
#define FETCHED ((TILE_M + TEAM - 1) / TEAM)
typedef struct {
  Value elements[FETCHED];
  Value tau;
} Fetched;

// Past either end there is only the identity.
FUNCTION void fetch(Fetched* next, Reflectors from, int j) {
  const bool exists = j >= 0 && j < from.k;
  next->tau = exists ? from.tau[j * from.inc] : ZERO;
  const int head = opaque(j - member_index()), end = opaque(exists ? from.m - member_index() : 0);
  GLOBAL const Value* own = from.tails + member_index() + (exists ? j : 0) * from.ld;
  EACH for (int f = 0; f < FETCHED; ++f) {
    const int i = f * TEAM;
    next->elements[f] = i > head && i < end ? own[i] : i == head ? ONE : ZERO;
  }
}

// Shares reflector j, which `next` holds, and fetches the one after it.
FUNCTION void advance(LOCAL Exchange* shared, Fetched* next, Reflectors from, int j) {
  LOCAL Value* own = shared->vector[j & 1] + member_index();
  EACH for (int f = 0; f < FETCHED; ++f) {
    if ((f + 1) * TEAM <= TILE_M || f * TEAM + member_index() < TILE_M)
      own[f * TEAM] = is_zero(next->tau) ? ZERO : next->elements[f];
  }
  if (member_index() == 0) shared->tau[j & 1] = from.adjoint ? conjugate(next->tau) : next->tau;
  fetch(next, from, from.adjoint ? j + 1 : j - 1);
}

FUNCTION void start_reflecting(LOCAL Exchange* shared, Fetched* next, Reflectors from) {
  const int j = from.adjoint ? 0 : from.k - 1;
  fetch(next, from, j);
  advance(shared, next, from, j);
  sync_block();
}

FUNCTION void reflect(LOCAL Exchange* shared, Tile tile, Fetched* next, Reflectors from, int phase, int j) {
  share_products(shared, tile, shared->vector[j & 1], phase);
  sync_block();
  FOR_COLUMNS_IN_CHARGE(c, phase * GROUPS)
  shared->weight[c] = multiply(shared->tau[j & 1], product_of(shared, c));
  advance(shared, next, from, from.adjoint ? j + 1 : j - 1);
  sync_block();
  update_tile(shared, tile, shared->vector[j & 1], phase, 0);
}

// Multiplies the tile by Q or Q'.
FUNCTION void reflect_tile(LOCAL Exchange* shared, Tile tile, Reflectors from) {
  Fetched next;
  start_reflecting(shared, &next, from);
  _Pragma("unroll 1") for (int step = 0; step < from.k; ++step)
      reflect(shared, tile, &next, from, 0, from.adjoint ? step : from.k - 1 - step);
}
