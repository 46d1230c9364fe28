// Finishes a tile, 8 columns at a time. A panel leaves the sums for a row a lane, is factored or solved there
// by substitution, and comes back to update the later columns on the tensor cores.
//
// Each update also moves the sums one place down, so the next panel is always `sums[0]`. The loops can then
// stay rolled, which matters because their code runs only once on the critical path.
#include "cuda/potrf_tiles/tile.cuh"

using PanelRow = Value[8];

FUNCTION void release_panel(const Sum& sum) {
  for_sum([&](int i, int r, int c) { shared().unsolved[c][warp_row() + r] = sum.negated(i); });
}

FUNCTION void read_row(PanelRow& x, int row) {
  UNROLL for (int c = 0; c < 8; ++c) x[c] = shared().unsolved[c][row];
}

// `factor_row(row, c)` is the panel's element in the tile of the diagonal. Only `atoms` atoms are left after
// it.
FUNCTION void update_later_panels(Sums& sums, int panel, int atoms, const auto& factor_row) {
  const Left rows_of_warp = left_of([&](int r, int c) { return shared().solved[c][warp_row() + r]; });
  UNROLL for (int atom = 1; atom < ATOMS; ++atom) {
    if (atom > atoms) break;
    const Right columns =
        right_of([&](int r, int c) { return conjugate(factor_row(8 * (panel + atom) + c, r)); });
    sums[atom - 1] = plus_product(sums[atom], rows_of_warp, columns);
  }
}

// Lanes 16 to 23 hold the panel's diagonal block, so every warp factors it again and waits for no other.
// Returns the first column that fails, counted from 1, or 0. `own_pivot` is that of column `own_column`.
FUNCTION int factor_panel(PanelRow& x, int own_column, Real& own_pivot) {
  constexpr int DIAGONAL_LANE = 16;
  int failed = 0;
  Real pivot = real_part(from_lane(x[0], DIAGONAL_LANE));
  UNROLL for (int c = 0; c < 8; ++c) {
    // These shuffles do not wait for the root, and no shuffle lies between one root and the next.
    PanelRow column;
    UNROLL for (int k = c + 1; k < 8; ++k) column[k] = from_lane(x[c], DIAGONAL_LANE + k);
    const Value next = c < 7 ? from_lane(x[c + 1], DIAGONAL_LANE + c + 1) : ZERO;
    const Real reciprocal = rsqrt(pivot);
    if (!(pivot > 0) && failed == 0) failed = c + 1;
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
FUNCTION int factor_tile(Sums& sums, const Lower& tile, int order) {
  const int row = warp_row() + lane_index();
  const int panels = (order + 7) / 8, own_panels = min(panels, warp_row() / 8 + 2);
  int failed = 0;
  Real own_pivot = 1;
  _Pragma("unroll 1") for (int panel = 0; panel < panels; ++panel) {
    const bool has_rows = panel < own_panels;
    if (has_rows) release_panel(sums[0]);
    __syncthreads();
    PanelRow x;
    if (has_rows) {
      read_row(x, lane_index() < 16 ? row : 8 * panel + lane_index() % 8);
      const int failed_in_panel = factor_panel(x, row - 8 * panel, own_pivot);
      if (failed == 0 && failed_in_panel != 0) failed = 8 * panel + failed_in_panel;
      UNROLL for (int c = 0; c < 8; ++c) {
        if (lane_index() < 16) shared().solved[c][row] = x[c];
      }
    }
    __syncthreads();
    if (!has_rows) continue;
    update_later_panels(sums, panel, own_panels - 1 - panel,
                        [](int r, int c) { return shared().solved[c][r]; });
    UNROLL for (int c = 0; c < 8; ++c) {
      if (lane_index() < 16 && row < order && row > 8 * panel + c) tile(row, 8 * panel + c) = x[c];
    }
  }
  if (lane_index() < 16 && row < order) tile(row, row) = make_value(sqrt(own_pivot), 0);
  return failed;
}

// A tile under the diagonal: X L' = tile, with L in the slabs. Rows are independent, so warps never meet.
FUNCTION void solve_tile(Sums& sums, const Lower& tile, int rows) {
  const int row = warp_row() + lane_index() % 16;
  _Pragma("unroll 1") for (int panel = 0; panel < ATOMS; ++panel) {
    const auto factor_row = [&](int r, int c) { return shared().slabs[panel / 2](r, panel % 2 * 8 + c); };
    release_panel(sums[0]);
    __syncwarp();
    PanelRow x;
    read_row(x, row);
    UNROLL for (int c = 0; c < 8; ++c) {
      x[c] = times_real(x[c], real_part(shared().reciprocals[8 * panel + c]));
      UNROLL for (int k = c + 1; k < 8; ++k) x[k] =
          minus_product(x[k], x[c], conjugate(factor_row(8 * panel + k, c)));
    }
    UNROLL for (int c = 0; c < 8; ++c) {
      if (lane_index() < 16) shared().solved[c][row] = x[c];
    }
    __syncwarp();
    update_later_panels(sums, panel, ATOMS - 1 - panel, factor_row);
    UNROLL for (int c = 0; c < 8; ++c) {
      if (lane_index() < 16 && row < rows) tile(row, 8 * panel + c) = x[c];
    }
  }
}
