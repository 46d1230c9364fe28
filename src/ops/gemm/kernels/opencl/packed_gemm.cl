// GEMM for CPUs, in one launch and with no scratch. A work-item is a core, and computes one block of D.
//
// For each stretch of K it packs its rows of A into panels, which stay in the second-level cache. It then
// packs one strip of B at a time, which stays in the first, and multiplies every panel by it. Sums wait in
// private memory until the last stretch, so the epilogue runs once.
//
// Constants: those of tile.h, and PRIVATE_BYTES for the panels and the sums together.
#define TRANS_PANEL TRANS_A
#define CONJ_PANEL CONJ_A
#define TRANS_STRIP TRANS_B
#define CONJ_STRIP CONJ_B
#include "opencl/tile.h"
#include "opencl/vector_epilogue.h"
#include "portable/gemm.h"

FUNCTION bool is_all_kept(Index row, Index column, int rows, int columns) {
  return is_kept(row, column + columns - 1) && is_kept(row + rows - 1, column);
}

FUNCTION void store_whole_tile(const Epilogue* e, const Tile* tile, Index row, Index column) {
  UNROLL for (int j = 0; j < TILE_N; ++j) {
    UNROLL for (int v = 0; v < VECTORS; ++v) {
      store_out(e->d + row + v * WIDTH + (column + j) * e->ldd, times(e->alpha, tile->at[j][v]));
    }
  }
}

FUNCTION void store_tile(const Epilogue* e, const Tile* tile, Index row, Index column, int rows,
                         int columns) {
  ROLLED for (int j = 0; j < columns; ++j) {
    int i = 0;
    ROLLED for (; i + WIDTH <= rows && is_all_kept(row + i, column + j, WIDTH, 1); i += WIDTH) {
      store_out(e->d + row + i + (column + j) * e->ldd,
                results_of(e, tile->at[j][i / WIDTH], row + i, column + j));
    }
    ROLLED for (; i < rows; ++i) store_result(e, ((const Value*)tile->at[j])[i], row + i, column + j);
  }
}

FUNCTION void fetch_tile(GLOBAL const Out* first, Index ld) {
  UNROLL for (int j = 0; j < TILE_N; ++j) {
    UNROLL for (int i = TILE_M - 1; i >= 0; i -= LINE_BYTES / sizeof(Out)) fetch_soon(first + j * ld + i);
  }
}

// A work-item's share of the product: `rows` by `columns` of D from (top, left), over K from `first` to
// `end`.
typedef struct {
  Index top, left, first, end;
  int rows, columns;
} Block;

WHOLE_TASK void multiply_block(const Epilogue epilogue, GLOBAL const In* a, Index lda, GLOBAL const In* b,
                               Index ldb, const Block block, Index block_k, Index n) {
  Vector panels[PRIVATE_BYTES / sizeof(Vector)] __attribute__((aligned(LINE_BYTES)));
  Value strip[STRIP_VALUES] __attribute__((aligned(LINE_BYTES)));
  const Index top = block.top, left = block.left, first = block.first, end = block.end;
  const int rows = block.rows, columns = block.columns, panel_count = (rows + TILE_M - 1) / TILE_M;
  Tile* const waiting = (Tile*)(panels + panel_count * panel_pitch(block_k));
  const bool only_scales = !HAS_BIAS && !ACTIVATION && is_zero(epilogue.beta) && !is_zero(epilogue.alpha);
  // The last few strips take as long as the next stretch of A needs to arrive.
  const int fetching_strips = 2 + TILE_M * STEPS / (FETCHED_LINES * LINE_VALUES);
  const int fetch_from = max((columns + TILE_N - 1) / TILE_N - fetching_strips, 0) * TILE_N;

  ROLLED for (Index p = first; p < end; p += block_k) {
    const int depth = min(block_k, end - p);
    const bool is_last = p + depth == end;
    pack_panels(panels, a + a_index(top, p, lda), lda, rows, depth);
    Approaching next_a = {0};

    ROLLED for (int j = 0; j < columns; j += TILE_N) {
      const Index column = left + j;
      if (j == fetch_from && !is_last)
        next_a =
            approaching_panels(a + a_index(top, p + depth, lda), lda, rows, min(block_k, end - p - depth));
      if (!is_tile_kept(top, column, rows, TILE_N)) continue;
      pack_strip(strip, b + b_index(p, column, ldb), ldb, n - column, depth);
      GLOBAL const In* const next_strip =
          b + (j + TILE_N < columns ? b_index(p, column + TILE_N, ldb) : b_index(p + depth, left, ldb));

      ROLLED for (int panel = 0; panel < panel_count; ++panel) {
        const Index row = top + panel * TILE_M;
        fetch_strip(next_strip, ldb, depth, panel, panel_count);
        if (!is_tile_kept(row, column, TILE_M, TILE_N)) continue;
        Tile* const sums = waiting + (end - first > block_k ? j / TILE_N * panel_count + panel : 0);
        UNROLL for (int byte = 0; byte < sizeof(Tile); byte += LINE_BYTES) fetch_soon((char*)sums + byte);
        if (is_last) fetch_tile(epilogue.d + row + column * epilogue.ldd, epilogue.ldd);

        Tile tile;
        multiply(&tile, panels + panel * panel_pitch(depth), strip, depth, &next_a);
        if (p > first) {
          UNROLL for (int t = 0; t < TILE_N; ++t) {
            UNROLL for (int v = 0; v < VECTORS; ++v) tile.at[t][v] += sums->at[t][v];
          }
        }
        const int tile_rows = min(rows - panel * TILE_M, TILE_M), tile_columns = min(columns - j, TILE_N);
        if (is_last && only_scales && tile_rows == TILE_M && tile_columns == TILE_N &&
            is_all_kept(row, column, TILE_M, TILE_N)) {
          store_whole_tile(&epilogue, &tile, row, column);
          continue;
        }
        UNROLL for (int t = 0; t < TILE_N; ++t) {
          UNROLL for (int v = 0; v < VECTORS; ++v) sums->at[t][v] = tile.at[t][v];
        }
        if (is_last) store_tile(&epilogue, sums, row, column, tile_rows, tile_columns);
      }
    }
  }
}

KERNEL(1) packed_gemm(GEMM_PARAMETERS, Index block_m, Index block_n, Index block_k) {
  const Index blocks_down = (m + block_m - 1) / block_m, blocks_across = (n + block_n - 1) / block_n;
  const Index output = block_index() / (blocks_down * blocks_across), entry = output / slices;
  const Index top = block_index() % blocks_down * block_m;
  const Index left = block_index() / blocks_down % blocks_across * block_n;
  const Index first = output % slices * slice_k;
  const Block block = {
      top, left, first, min(first + slice_k, k), min(block_m, m - top), min(block_n, n - left)};
  if (!is_tile_kept(top, left, block.rows, block.columns)) return;
  multiply_block(epilogue_of(output), matrix_at(const In, a, entry), ld_of(a), matrix_at(const In, b, entry),
                 ld_of(b), block, block_k, n);
}
