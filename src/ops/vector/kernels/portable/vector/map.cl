// SWAP, SCAL, COPY, AXPY, ROT and ROTM: element i of x and of y become a function of the two.
// Constants: THREADS, and ITEMS, which a thread has in flight. A block takes `steps` times that many.
#include "portable/vector/vectors.h"

// In the order of `ops/registry.hpp`.
enum { SWAP, SCAL, COPY, AXPY, ROT, ROTM };

// (x, y) becomes (xx x + xy y, yx x + yy y), as far as the action goes.
typedef struct {
  int action;
  Value xx, xy, yx, yy;
} Map;

#define EACH_ITEM UNROLL for (int i = 0; i < ITEMS; ++i) if (i * THREADS < left)
#define X(i) x[(i)*THREADS * incx]
#define Y(i) y[(i)*THREADS * incy]

FUNCTION void map_items(const Map* map, GLOBAL Value* x, Index incx, GLOBAL Value* y, Index incy, int left) {
  Value xs[ITEMS], ys[ITEMS];
  if (map->action == SCAL) {
    EACH_ITEM xs[i] = X(i);
    EACH_ITEM X(i) = scaled(map->xx, xs[i]);
  } else if (map->action == COPY) {
    EACH_ITEM xs[i] = X(i);
    EACH_ITEM Y(i) = xs[i];
  } else if (map->action == AXPY) {
    EACH_ITEM xs[i] = X(i), ys[i] = Y(i);
    EACH_ITEM Y(i) = multiply_add(map->xx, xs[i], ys[i]);
  } else if (map->action == SWAP) {
    EACH_ITEM xs[i] = X(i), ys[i] = Y(i);
    EACH_ITEM X(i) = ys[i], Y(i) = xs[i];
  } else {
    EACH_ITEM xs[i] = X(i), ys[i] = Y(i);
    EACH_ITEM X(i) = add(scaled(map->xx, xs[i]), scaled(map->xy, ys[i]));
    EACH_ITEM Y(i) = add(scaled(map->yx, xs[i]), scaled(map->yy, ys[i]));
  }
}

KERNEL(THREADS)
vector_map(SCALAR(alpha), SCALAR(beta), MATRIX(x), MATRIX(y), MATRIX(param), Index n, Index action,
           Index tiles, Index steps) {
  await_previous_kernel();
  const uint entry = (uint)block_index() / (uint)tiles, tile = (uint)block_index() - entry * (uint)tiles;
  const Value cosine = scalar_of(alpha), sine = scalar_of(beta);
  Map map = {(int)action, cosine, sine, negate(sine), cosine};
  if (action == AXPY && is_zero(map.xx)) return;
  if (action == ROTM) {
    // The flag says which elements are stored: -1 all, 0 those off the diagonal, 1 the diagonal, -2 none.
    GLOBAL const Value* stored = matrix_at(const Value, param, entry);
    const Real flag = real_part(stored[0]);
    if (flag == -2) return;
    map.xx = flag == 0 ? ONE : stored[1];
    map.yx = flag <= 0 ? stored[2] : negate(ONE);
    map.xy = flag <= 0 ? stored[3] : ONE;
    map.yy = flag == 0 ? ONE : stored[4];
  }

  GLOBAL Value* xs = vector_at(Value, x, entry);
  GLOBAL Value* ys = vector_at(Value, y, entry);
  const Index end = least(n, (tile + 1) * steps * (THREADS * ITEMS));
  Index first = tile * steps * (THREADS * ITEMS) + thread_index();
  if (inc_of(x) == 1 && inc_of(y) == 1) {
    for (; first + (ITEMS - 1) * THREADS < end; first += THREADS * ITEMS)
      map_items(&map, xs + first, 1, ys + first, 1, THREADS * ITEMS);
  }
  for (; first < end; first += THREADS)
    map_items(&map, xs + first * inc_of(x), inc_of(x), ys + first * inc_of(y), inc_of(y), 1);
}
