// A tall, untransposed A times a few columns, on a GPU. A goes straight from memory to registers, once, and
// each thread keeps THREAD_M whole rows of the result. B waits in shared memory, TILE_K rows at a time.
#include "portable/gemm.h"

#define TILE_M (THREADS * THREAD_M)

FUNCTION void read_rows(In values[AHEAD][THREAD_M], GLOBAL const In* from, Index lda, Index rows,
                        Index depth) {
  UNROLL for (int p = 0; p < AHEAD; ++p) {
    UNROLL for (int i = 0; i < THREAD_M; ++i) {
      if (p < depth && i * THREADS < rows) values[p][i] = from[i * THREADS + p * lda];
    }
  }
}

FUNCTION void write_rows(const Epilogue* epilogue, Value sums[THREAD_M][TILE_N], Index row, Index m, int n) {
  UNROLL for (int i = 0; i < THREAD_M; ++i) {
    if (row + i * THREADS >= m) return;
    UNROLL for (int j = 0; j < TILE_N; ++j) {
      if (j < n) store_result(epilogue, sums[i][j], row + i * THREADS, j);
    }
  }
}

KERNEL(THREADS) tall_gemm(GEMM_PARAMETERS) {
  SHARED __attribute__((aligned(16))) Value b_tile[TILE_K][TILE_N];
  const uint tiles = (m + TILE_M - 1) / TILE_M;
  const uint output = (uint)block_index() / tiles, entry = output / (uint)slices;
  const Index row = (Index)((uint)block_index() % tiles) * TILE_M + thread_index();
  const Index first_k = output % (uint)slices * slice_k, end_k = min(first_k + slice_k, k);
  await_previous_kernel();

  GLOBAL const In* my_rows = matrix_at(const In, a, entry) + row;
  GLOBAL const In* all_b = matrix_at(const In, b, entry);
  Value sums[THREAD_M][TILE_N];
  UNROLL for (int i = 0; i < THREAD_M * TILE_N; ++i) sums[i / TILE_N][i % TILE_N] = ZERO;

  for (Index step = first_k; step < end_k; step += AHEAD) {
    In values[AHEAD][THREAD_M];
    read_rows(values, my_rows + step * ld_of(a), ld_of(a), m - row, end_k - step);
    const int in_tile = (step - first_k) % TILE_K;
    if (in_tile == 0) {
      sync_block();
      UNROLL for (int first = 0; first < TILE_K * TILE_N; first += THREADS) {
        const int p = (first + thread_index()) / TILE_N, j = (first + thread_index()) % TILE_N;
        const bool exists = p < TILE_K && step + p < end_k && j < n;
        const Value value = exists ? b_value(all_b[b_index(step + p, j, ld_of(b))]) : ZERO;
        if (p < TILE_K) b_tile[p][j] = value;
      }
      sync_block();
    }
    UNROLL for (int p = 0; p < AHEAD; ++p) {
      if (step + p >= end_k) break;
      UNROLL for (int i = 0; i < THREAD_M * TILE_N; ++i) {
        Value* sum = &sums[i / TILE_N][i % TILE_N];
        *sum = multiply_add(a_value(values[p][i / TILE_N]), b_tile[in_tile + p][i % TILE_N], *sum);
      }
    }
  }

  // Written twice so that the usual case has no test of beta for each element.
  Epilogue epilogue = epilogue_of(output);
  if (is_zero(epilogue.beta)) {
    epilogue.beta = ZERO;
    write_rows(&epilogue, sums, row, m, n);
  } else {
    write_rows(&epilogue, sums, row, m, n);
  }
}
