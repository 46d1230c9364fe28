#include "cuda/tma/scheduler.cuh"
#include "portable/gemm.h"

// No other block hides the wait for C, so it comes as far as the L2 cache while the tile is multiplied.
FUNCTION void prefetch_c(const Epilogue& epilogue, const Work& work, int m, int n) {
  constexpr int RUN = 64 / sizeof(Out), RUNS = ((SWAP ? TILE_COLUMNS : TILE_ROWS) + RUN - 1) / RUN;
  constexpr int LINES = SWAP ? TILE_ROWS : TILE_COLUMNS;
  if (is_zero(epilogue.beta)) return;
  _Pragma("unroll 1") for (int i = threadIdx.x; i < RUNS * LINES; i += CONSUMER_THREADS) {
    const int row = (SWAP ? work.column : work.row) + i % RUNS * RUN;
    const int column = (SWAP ? work.row : work.column) + i / RUNS;
    if (row < m && column < n && is_tile_kept(row, column, RUN, 1))
      fetch_ahead(epilogue.c + row + column * epilogue.ldc);
  }
}
