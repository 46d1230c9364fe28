// Finishes a tile, 8 columns at a time. A panel leaves the sums for a row a lane, is factored or solved there
// by substitution, and comes back to update the later columns on the tensor cores.
//
// Each update also moves the sums one place down, so the next panel is always `sums[0]`. The loops can then
// stay rolled, which matters because their code runs only once on the critical path.
#include "cuda/potrf_tiles/tile.cuh"

using PanelRow = Value[8];

FUNCTION void release_panel(Strip& strip) {
  for_sum([&](int i, int r, int c) { strip.shared.unsolved[c][strip.top + r] = strip.sums[0].negated(i); });
}

FUNCTION void read_row(PanelRow& x, const Strip& strip, int row) {
  UNROLL for (int c = 0; c < 8; ++c) x[c] = strip.shared.unsolved[c][row];
}

FUNCTION void return_row(const PanelRow& x, Strip& strip, int row) {
  UNROLL for (int c = 0; c < 8; ++c) {
    if (lane_index() < 16) strip.shared.solved[c][row] = x[c];
  }
}

// Writes the first `count` elements.
FUNCTION void store_row(const PanelRow& x, const Lower& to, int count) {
  Value* element = to.first;
  UNROLL for (int c = 0; c < 8; ++c, element = stepped(element, BY_ROWS ? 1 : to.ld)) {
    if (c < count) *element = x[c];
  }
}

// `factor_row(row, c)` is the panel's element in the tile of the diagonal. Only `atoms` atoms are left after
// it. Each one's fragment is loaded during the product before.
FUNCTION void update_later_panels(Strip& strip, int panel, int atoms, const auto& factor_row) {
  const auto columns_of = [&](int atom) {
    const int first = 8 * min(panel + atom, ATOMS - 1);
    return right_of([&](int r, int c) { return conjugate(factor_row(first + c, r)); });
  };
  const Left rows = left_of([&](int r, int c) { return strip.shared.solved[c][strip.top + r]; });
  Right next = columns_of(1);
  UNROLL for (int atom = 1; atom < ATOMS; ++atom) {
    if (atom > atoms) break;
    const Right columns = next;
    next = columns_of(atom + 1);
    strip.sums[atom - 1] = plus_product(strip.sums[atom], rows, columns);
  }
}

// Lanes 16 to 23 hold the panel's diagonal block, so every warp factors it again and waits for no other.
// Returns the first column that fails, counted from 1, or 0. `own_pivot` is that of column `own_column`.
FUNCTION int factor_panel(PanelRow& x, int own_column, Real& own_pivot, bool nan_fails) {
  constexpr int DIAGONAL_LANE = 16;
  int failed = 0;
  Real pivot = real_part(from_lane(x[0], DIAGONAL_LANE));
  UNROLL for (int c = 0; c < 8; ++c) {
    // These shuffles do not wait for the root, and no shuffle lies between one root and the next.
    PanelRow column;
    UNROLL for (int k = c + 1; k < 8; ++k) column[k] = from_lane(x[c], DIAGONAL_LANE + k);
    const Value next = c < 7 ? from_lane(x[c + 1], DIAGONAL_LANE + c + 1) : ZERO;
    const Real reciprocal = reciprocal_root(pivot);
    if (IS_FAILURE(pivot, nan_fails) && failed == 0) failed = c + 1;
    if (c == own_column) own_pivot = pivot;
    x[c] = times_real(x[c], reciprocal);
    UNROLL for (int k = c + 1; k < 8; ++k) {
      const Value scaled = times_real(column[k], reciprocal);
      if (k == c + 1) pivot = real_part(minus_product(next, scaled, conjugate(scaled)));
      x[k] = minus_product(x[k], x[c], conjugate(scaled));
    }
  }
  return failed;
}

// The tile of the diagonal. The last warp returns the first column that fails, counted from 1, or 0.
FUNCTION int factor_tile(Strip& strip, const Lower& tile, int order, bool nan_fails) {
  const int row = strip.top + lane_index();
  const bool has_row = lane_index() < 16 && row < order;
  const int panels = (order + 7) / 8, own_panels = min(panels, strip.top / 8 + 2);
  int failed = 0;
  Real own_pivot = 1;
  _Pragma("unroll 1") for (int panel = 0; panel < panels; ++panel) {
    const bool takes_part = panel < own_panels;
    if (takes_part) release_panel(strip);
    __syncthreads();
    PanelRow x;
    if (takes_part) {
      read_row(x, strip, lane_index() < 16 ? row : 8 * panel + lane_index() % 8);
      const int failed_in_panel = factor_panel(x, row - 8 * panel, own_pivot, nan_fails);
      if (failed == 0 && failed_in_panel != 0) failed = 8 * panel + failed_in_panel;
      return_row(x, strip, row);
    }
    __syncthreads();
    if (!takes_part) continue;
    update_later_panels(strip, panel, own_panels - 1 - panel,
                        [&](int r, int c) { return strip.shared.solved[c][r]; });
    store_row(x, tile.from(row, 8 * panel), has_row ? row - 8 * panel : 0);
  }
  if (has_row) tile(row, row) = make_value(sqrt(own_pivot), 0);
  return failed;
}

// A tile under the diagonal: X L' = tile, with L in the slabs. Rows are independent, so warps never meet.
FUNCTION void solve_tile(Strip& strip, const Lower& tile, int rows) {
  const int row = strip.top + lane_index() % 16;
  _Pragma("unroll 1") for (int panel = 0; panel < ATOMS; ++panel) {
    Value* const columns = &strip.shared.slabs[panel / 2](0, panel % 2 * 8);
    const auto factor_row = [&](int r, int c) { return columns[Slab::offset_of(r, c)]; };
    const Value* const block = columns + Slab::offset_of(8 * panel, 0);
    release_panel(strip);
    __syncwarp();
    PanelRow x;
    read_row(x, strip, row);
    UNROLL for (int c = 0; c < 8; ++c) {
      x[c] = times_real(x[c], real_part((strip.shared.reciprocals + 8 * panel)[c]));
      UNROLL for (int k = c + 1; k < 8; ++k) x[k] =
          minus_product(x[k], x[c], conjugate(block[Slab::offset_of(k, c)]));
    }
    return_row(x, strip, row);
    __syncwarp();
    update_later_panels(strip, panel, ATOMS - 1 - panel, factor_row);
    store_row(x, tile.from(row, 8 * panel), lane_index() < 16 && row < rows ? 8 : 0);
  }
}
