// Finds the envelopes of a product's operands. On full matrices both kernels end after their first few loads.
#include "cuda/envelopes.cuh"
#include "cuda/warp.cuh"
#include "portable/gemm.h"

struct Panel {
  const Value* corner;
  Index ld;
  int lines;
  bool is_along_k;

  // Calls visit(value, k) for this thread's share of a stretch of K. A warp reads along the memory.
  template <class Visit>
  FUNCTION void for_each(int first, int end, Visit visit) const {
    constexpr int WARPS = THREADS / 32;
    const int length = is_along_k ? end - first : lines, count = is_along_k ? lines : end - first;
    const Value* const from = corner + first * (is_along_k ? 1 : ld);
    _Pragma("unroll 1") for (int i = lane_index(); i < length; i += 32) {
      _Pragma("unroll 8") for (int j = thread_index() / 32; j < count; j += WARPS)
          visit(from[j * ld + i], first + (is_along_k ? i : j));
    }
  }
};

FUNCTION int panels_of(Index size, Index tile) { return (size - 1) / tile + 1; }

FUNCTION Panel panel_at(int panel, ENVELOPE_PARAMETERS) {
  if (panel < panels_of(m, tile_m)) {
    const Index row = panel * tile_m;
    return {matrix_at(const Value, a, 0) + a_index(row, 0, a.ld), a.ld, (int)min(tile_m, m - row), TRANS_A};
  }
  const Index column = (panel - panels_of(m, tile_m)) * tile_n;
  return {matrix_at(const Value, b, 0) + b_index(0, column, b.ld), b.ld, (int)min(tile_n, n - column),
          !TRANS_B};
}

// A bound is a stretch of K that holds a panel's envelope. They lie behind the envelopes.
FUNCTION Envelope* bounds_in(Envelopes& found, int panels) { return found.panels + panels; }

// Two blocks go into each panel from its ends, until they meet a value that is not zero. They go only far
// enough to show whether the second kernel will pay.
KERNEL_WITH_RESIDENTS(THREADS, 1) bound_envelopes(ENVELOPE_PARAMETERS) {
  SHARED int zeros;  // steps along K
  const int own = blockIdx.x / 2, reach = ((int)k + 5) / 6;
  const bool from_end = blockIdx.x % 2;
  if (thread_index() == 0) zeros = reach;
  sync_block();
  await_previous_kernel();
  const Panel panel = panel_at(own, m, n, k, a, b, tile_m, tile_n, envelopes);
  for (int passed = 0, depth = 8; passed < reach; passed += depth, depth = 256) {
    const int next = min(passed + depth, reach);
    int nearest = reach;
    panel.for_each(from_end ? k - next : passed, from_end ? k - passed : next, [&](Value value, int p) {
      if (!is_zero(value)) nearest = min(nearest, from_end ? (int)k - 1 - p : p);
    });
    nearest = __reduce_min_sync(WHOLE_WARP, nearest);
    if (lane_index() == 0) atomicMin(&zeros, nearest);
    if (__syncthreads_or(nearest < reach)) break;
  }
  if (thread_index() > 0) return;
  Envelopes& found = *matrix_at(Envelopes, envelopes, 0);
  Envelope& bound = bounds_in(found, gridDim.x / 2)[own];
  (from_end ? bound.end : bound.first) = from_end ? k - zeros : zeros;
  if (from_end) found.panels[own] = {(int)k, 0};
  if (blockIdx.x == 0) found.tickets = found.are_ignored = 0;
}

// The share of an operand that is inside its bounds. The whole warp must call it.
FUNCTION float share_inside(const Envelope* bounds, int count, int k) {
  float sum = 0;
  for (int i = lane_index(); i < count; i += 32) sum += max(bounds[i].end - bounds[i].first, 0);
  UNROLL for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_xor_sync(WHOLE_WARP, sum, apart);
  return sum / count / k;
}

// Each block widens a panel's envelope by what it finds in one stretch of the bound. Zero times an infinity
// or a NaN is a NaN, so it also sees that every value is finite.
KERNEL_WITH_RESIDENTS(THREADS, 1024 / THREADS) find_envelopes(ENVELOPE_PARAMETERS) {
  constexpr float MOST_INSIDE = 0.9f;  // this pass costs up to a twentieth of the whole product
  const int of_a = panels_of(m, tile_m), of_b = panels_of(n, tile_n);
  await_previous_kernel();
  Envelopes& found = *matrix_at(Envelopes, envelopes, 0);
  const Envelope* const bounds = bounds_in(found, of_a + of_b);
  if (share_inside(bounds, of_a, k) * share_inside(bounds + of_a, of_b, k) > MOST_INSIDE) {
    if (blockIdx.x == 0 && thread_index() == 0) found.are_ignored = 1;
    return;
  }
  const int own = blockIdx.x / ENVELOPE_PARTS, part = blockIdx.x % ENVELOPE_PARTS;
  const Envelope bound = bounds[own];
  const int depth = max(bound.end - bound.first, 0);
  Envelope seen = {(int)k, 0};
  bool is_finite = true;
  panel_at(own, m, n, k, a, b, tile_m, tile_n, envelopes)
      .for_each(bound.first + depth * part / ENVELOPE_PARTS,
                bound.first + depth * (part + 1) / ENVELOPE_PARTS, [&](Value value, int p) {
                  if (!is_zero(value)) seen = {min(seen.first, p), max(seen.end, p + 1)};
                  is_finite &= is_zero(add(value, negate(value)));
                });
  if (!is_finite) atomicOr(&found.are_ignored, 1);
  seen = {__reduce_min_sync(WHOLE_WARP, seen.first), __reduce_max_sync(WHOLE_WARP, seen.end)};
  if (lane_index() > 0) return;
  atomicMin(&found.panels[own].first, seen.first);
  atomicMax(&found.panels[own].end, seen.end);
}
