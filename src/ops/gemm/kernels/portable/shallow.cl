// A product with a K of at most DEPTH, on a GPU. Its time is that of writing D. Each thread keeps THREAD_M
// whole rows of A in registers, and goes along its share of the columns of B, which wait in shared memory.
#include "portable/gemm.h"

#define LANES 32
#define GROUPS (THREADS / LANES)
#define TILE_M (LANES * THREAD_M)
#define AT_ONCE 2  // columns, so that their loads of C are in flight together
#define AHEAD \
  16  // columns of C that are on their way to the cache. All blocks' whole tiles would not fit it.
#define FOR_OWN_ROWS(i) UNROLL for (int i = 0; i < THREAD_M; ++i)

typedef struct {
  Value a[THREAD_M][DEPTH];
  Value bias[THREAD_M];
  Index first;
  int left;  // from `first` to the last row
} Rows;

FUNCTION void fetch_c(const Epilogue* e, const Rows* rows, Index column) {
  FOR_OWN_ROWS(i) if (i * LANES < rows->left) fetch_ahead(e->c + rows->first + i * LANES + column * e->ldc);
}

FUNCTION void write_columns(const Epilogue* e, const Rows* rows, LOCAL const Value (*b_tile)[DEPTH],
                            Index first_column, int columns, bool reads_c) {
  for (int j = thread_index() / LANES * AT_ONCE; j < columns; j += GROUPS * AT_ONCE) {
    Value old[AT_ONCE][THREAD_M];
    UNROLL for (int q = 0; q < AT_ONCE && reads_c; ++q) {
      GLOBAL const Out* c = e->c + rows->first + (first_column + min(j + q, columns - 1)) * e->ldc;
      FOR_OWN_ROWS(i) old[q][i] = i * LANES < rows->left ? from_out(c[i * LANES]) : ZERO;
      if (j + q + AHEAD < columns) fetch_c(e, rows, first_column + j + q + AHEAD);
    }
    UNROLL for (int q = 0; q < AT_ONCE; ++q) {
      GLOBAL Out* d = e->d + rows->first + (first_column + j + q) * e->ldd;
      const int left = j + q < columns ? rows->left : 0;
      FOR_OWN_ROWS(i) {
        Value sum = ZERO;
        UNROLL for (int p = 0; p < DEPTH; ++p) sum = multiply_add(rows->a[i][p], b_tile[j + q][p], sum);
        sum = times_alpha(e, sum);
        if (reads_c) sum = add(sum, scaled(e->beta, old[q][i]));
        if (i * LANES < left) d[i * LANES] = to_out(activate(HAS_BIAS ? add(sum, rows->bias[i]) : sum));
      }
    }
  }
}

KERNEL(THREADS) shallow_gemm(GEMM_PARAMETERS) {
  SHARED __attribute__((aligned(16))) Value b_tile[TILE_N][DEPTH];
  const uint down = (m + TILE_M - 1) / TILE_M, across = (n + TILE_N - 1) / TILE_N;
  const uint strip = (uint)block_index() / down, entry = strip / across;
  const Index first_column = (Index)(strip % across) * TILE_N;
  const int columns = min(n - first_column, (Index)TILE_N);
  Rows rows;
  rows.first = (Index)((uint)block_index() % down) * TILE_M + thread_index() % LANES;
  rows.left = min(m - rows.first, (Index)TILE_M);
  await_previous_kernel();

  const Epilogue epilogue = epilogue_of((Index)entry);
  GLOBAL const In* all_a = matrix_at(const In, a, entry);
  GLOBAL const In* all_b = matrix_at(const In, b, entry);
  FOR_OWN_ROWS(i) {
    const Index row = min(rows.first + i * LANES, m - 1);
    UNROLL for (int p = 0; p < DEPTH; ++p) rows.a[i][p] =
        p < k ? a_value(all_a[a_index(row, p, ld_of(a))]) : ZERO;
    if (HAS_BIAS) rows.bias[i] = from_out(epilogue.bias[row]);
  }
  for (int j = thread_index() / LANES; j < min(columns, AHEAD) && !is_zero(epilogue.beta); j += GROUPS)
    fetch_c(&epilogue, &rows, first_column + j);
  UNROLL for (int first = 0; first < TILE_N * DEPTH; first += THREADS) {
    const int i = first + thread_index(), j = TRANS_B ? i % TILE_N : i / DEPTH,
              p = TRANS_B ? i / TILE_N : i % DEPTH;
    b_tile[j][p] = j < columns && p < k ? b_value(all_b[b_index(p, first_column + j, ld_of(b))]) : ZERO;
  }
  sync_block();
  if (is_zero(epilogue.beta)) {
    write_columns(&epilogue, &rows, b_tile, first_column, columns, false);
  } else {
    write_columns(&epilogue, &rows, b_tile, first_column, columns, true);
  }
}
