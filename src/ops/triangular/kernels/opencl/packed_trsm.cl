// TRSM for CPUs, for a triangle no larger than a panel is deep. A work-item solves a block of right-hand
// sides, one in each lane.
//
// The block is packed into panels, with a step for each unknown, and is solved there. TILE_N unknowns at a
// time take off what the known ones contribute, which is a GEMM tile, and then substitute among themselves.
// Side and transposition only decide how panels and strips are packed.
//
// Constants: those of tile.h, PRIVATE_BYTES, UNIT_DIAGONAL, and FORWARD if unknown 0 is found first.
#define CONJ_PANEL 0
#include "opencl/tile.h"
#include "portable/level3/pivot.h"

// Where the factor of unknown p in equation j is stored.
FUNCTION Index factor_index(Index p, Index j, Index lda) { return TRANS_STRIP ? j + p * lda : p + j * lda; }

// A triangle of `count` unknowns on the diagonal.
typedef struct {
  Value factors[TILE_N][TILE_N];  // with each pivot's reciprocal on the diagonal
  Real scales[TILE_N];
  int count;
} Corner;

FUNCTION void load_corner(Corner* corner, GLOBAL const In* from, Index ld, int count) {
  corner->count = count;
  ROLLED for (int j = 0; j < count; ++j) {
    ROLLED for (int p = FORWARD ? 0 : j + UNIT_DIAGONAL; p < (FORWARD ? j + !UNIT_DIAGONAL : count); ++p) {
      const Value stored = from[factor_index(p, j, ld)];
      const Value factor = CONJ_STRIP ? conjugate(stored) : stored;
      corner->factors[p][j] = p == j ? pivot_reciprocal(factor) : factor;
      if (p == j) corner->scales[p] = pivot_scale(factor);
    }
  }
}

// Replaces right-hand sides by unknowns. `known` is what the unknowns outside the corner contribute.
FUNCTION void substitute(Vector* unknowns, Value alpha, Tile* known, const Corner* corner) {
  UNROLL for (int step = 0; step < TILE_N; ++step) {
    const int p = FORWARD ? step : TILE_N - 1 - step;
    if (p >= corner->count) continue;
    UNROLL for (int v = 0; v < VECTORS; ++v) {
      Vector x = times(alpha, unknowns[p * VECTORS + v]) - known->at[p][v];
      if (!UNIT_DIAGONAL) x = times(corner->factors[p][p], x * corner->scales[p]);
      unknowns[p * VECTORS + v] = x;
      UNROLL for (int j = 0; j < TILE_N; ++j) {
        if (FORWARD ? j > p : j < p) known->at[j][v] += product_of(corner->factors[p][j], x);
      }
    }
  }
}

FUNCTION void unpack_panels(GLOBAL Out* to, Index ld, const Vector* panels, int rows, int depth) {
  const int whole_rows = rows / WIDTH * WIDTH;
  const int whole_depth = TRANS_PANEL ? depth / WIDTH * WIDTH : depth;
#if TRANS_PANEL
  ROLLED for (int row = 0; row < whole_rows; row += WIDTH) {
    ROLLED for (int p = 0; p < whole_depth; p += WIDTH) {
      Vector square[WIDTH];
      UNROLL for (int i = 0; i < WIDTH; ++i) square[i] = panels[panel_index(row, p + i, depth)];
      transpose(square);
      UNROLL for (int i = 0; i < WIDTH; ++i) store_out(to + source_index(row + i, p, ld), square[i]);
    }
  }
#else
  ROLLED for (int p = 0; p < depth; ++p) {
    ROLLED for (int row = 0; row < whole_rows; row += WIDTH) {
      store_out(to + source_index(row, p, ld), panels[panel_index(row, p, depth)]);
    }
  }
#endif
  ROLLED for (int row = whole_depth < depth ? 0 : whole_rows; row < rows; ++row) {
    ROLLED for (int p = row < whole_rows ? whole_depth : 0; p < depth; ++p) {
      to[source_index(row, p, ld)] = ((const Value*)(panels + panel_index(row, p, depth)))[row % WIDTH];
    }
  }
}

WHOLE_TASK void solve_block(Value alpha, GLOBAL const In* a, Index lda, GLOBAL Out* b, Index ldb, Index order,
                            int rows) {
  Vector panels[PRIVATE_BYTES / sizeof(Vector)] __attribute__((aligned(LINE_BYTES)));
  Value strip[STRIP_VALUES] __attribute__((aligned(LINE_BYTES)));
  const int panel_count = (rows + TILE_M - 1) / TILE_M;
  if (is_zero(alpha)) {
    ROLLED for (int i = 0; i < rows * order; ++i) b[source_index(i % rows, i / rows, ldb)] = ZERO;
    return;
  }

  pack_panels(panels, b, ldb, rows, order);
  const int corners = (order + TILE_N - 1) / TILE_N;
  Corner corner = {0};
  Approaching nothing = {0};
  ROLLED for (int step = 0; step < corners; ++step) {
    const int first = (FORWARD ? step : corners - 1 - step) * TILE_N;
    load_corner(&corner, a + factor_index(first, first, lda), lda, min(TILE_N, (int)order - first));
    const int first_known = FORWARD ? 0 : first + corner.count;
    const int depth = FORWARD ? first : order - first_known;
    pack_strip(strip, a + factor_index(first_known, first, lda), lda, order - first, depth);
    GLOBAL const In* const next_strip =
        a + (FORWARD ? factor_index(0, first + TILE_N, lda) : factor_index(first, first - TILE_N, lda));

    ROLLED for (int panel = 0; panel < panel_count; ++panel) {
      Vector* const unknowns = panels + panel * panel_pitch(order);
      fetch_strip(next_strip, lda, depth + TILE_N, panel, panel_count);
      Tile known;
      multiply(&known, unknowns + first_known * VECTORS, strip, depth, &nothing);
      substitute(unknowns + first * VECTORS, alpha, &known, &corner);
    }
  }
  unpack_panels(b, ldb, panels, rows, order);
}

KERNEL(1) packed_trsm(SCALAR(alpha), MATRIX(a), MATRIX(b), Index order, Index sides, Index block) {
  const Index blocks = (sides + block - 1) / block;
  const Index entry = block_index() / blocks, first_side = block_index() % blocks * block;
  solve_block(scalar_of(alpha), matrix_at(const In, a, entry), ld_of(a),
              matrix_at(Out, b, entry) + source_index(first_side, 0, ld_of(b)), ld_of(b), order,
              min(block, sides - first_side));
}
