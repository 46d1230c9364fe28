// The general GEMM: any type, size, leading dimension and alignment, on either back end.
// A block computes TILE_M x TILE_N, each thread THREAD_M x THREAD_N of that in registers. While one stage of
// shared memory is multiplied, the next TILE_K of both operands is on its way through registers to the other.
#include "portable/tile_order.h"

#if !IS_GPU  // a CPU has better kernels, so this one should above all build quickly
#undef UNROLL
#define UNROLL _Pragma("nounroll")
#endif

#include "portable/panel.h"

#define THREADS_M (TILE_M / THREAD_M)
#define THREADS_N (TILE_N / THREAD_N)
#define LANES_M (THREADS_M < 8 ? THREADS_M : 8)  // a warp reads 128 consecutive bytes of A, and less of B

// Elements move in packs of PACK, which make 16 bytes as Values.
typedef struct __attribute__((aligned(PACK * sizeof(Value)))) {
  Value at[PACK];
} Pack;
typedef struct __attribute__((aligned(PACK * sizeof(Out)))) {
  Out at[PACK];
} OutPack;

// A stage holds TILE_K lines of `width` elements. One pack of padding spreads a transposed write over the
// banks.
#define LINE_PACKS(width) ((width) / PACK + 1)
#define STAGE_PACKS(width) (TILE_K * LINE_PACKS(width))
// A stage by elements. Without a bound, Oclgrind takes it for its first Pack and reports an overrun.
typedef Value FlatStage[STAGE_PACKS(TILE_M > TILE_N ? TILE_M : TILE_N) * PACK];

FUNCTION void deposit(LOCAL Pack* stage, const InPack* packs, int width, bool k_major, bool conjugated) {
  const int along = along_run(width, k_major);
  UNROLL for (int load = 0; load < LOADS(width); ++load) {
    if (!has_load(load, width)) continue;
    const int run = run_of(load, width, k_major);
    Pack pack;
    UNROLL for (int i = 0; i < PACK; ++i) {
      const Value value = from_in(packs[load].at[i]);
      pack.at[i] = conjugated ? conjugate(value) : value;
      if (k_major) (*(LOCAL FlatStage*)stage)[(along + i) * LINE_PACKS(width) * PACK + run] = pack.at[i];
    }
    if (!k_major) stage[run * LINE_PACKS(width) + along / PACK] = pack;
  }
}

// `a` and `b` point at this thread's first packs. Its others lie a block's worth of packs apart.
FUNCTION void multiply_stage(Value sums[THREAD_N][THREAD_M], LOCAL const Pack* a, LOCAL const Pack* b) {
  UNROLL for (int p = 0; p < TILE_K; ++p) {
    Pack a_packs[THREAD_M / PACK], b_packs[THREAD_N / PACK];
    UNROLL for (int i = 0; i < THREAD_M / PACK; ++i) a_packs[i] = a[p * LINE_PACKS(TILE_M) + i * THREADS_M];
    UNROLL for (int j = 0; j < THREAD_N / PACK; ++j) b_packs[j] = b[p * LINE_PACKS(TILE_N) + j * THREADS_N];
    UNROLL for (int j = 0; j < THREAD_N; ++j) {
      UNROLL for (int step = 0; step < THREAD_M; ++step) {
        const int i = j % 2 ? THREAD_M - 1 - step : step;  // a zigzag reuses an operand at every turn
        sums[j][i] = multiply_add(a_packs[i / PACK].at[i % PACK], b_packs[j / PACK].at[j % PACK], sums[j][i]);
      }
    }
  }
}

// Finishes one pack of a column, which starts inside the matrix.
FUNCTION void store_pack(const Epilogue* e, const Value* sums, Index row, Index column, Index m) {
  GLOBAL Out* d = e->d + row + column * e->ldd;
  const bool whole = row + PACK <= m && is_kept(row, column) && is_kept(row + PACK - 1, column);
  if (IS_GPU && whole && (size_t)d % sizeof(OutPack) == 0) {
    OutPack pack;
    UNROLL for (int i = 0; i < PACK; ++i) pack.at[i] = to_out(result_of(e, sums[i], row + i, column));
    *(GLOBAL OutPack*)d = pack;
  } else {
    UNROLL for (int i = 0; i < PACK; ++i) {
      if (row + i < m) store_result(e, sums[i], row + i, column);
    }
  }
}

KERNEL_WITH_RESIDENTS(THREADS, RESIDENTS) tiled_gemm(GEMM_PARAMETERS) {
  SHARED Pack a_stages[2 * STAGE_PACKS(TILE_M)];
  SHARED Pack b_stages[2 * STAGE_PACKS(TILE_N)];

  const TilePlace place = place_of_block(m, n);
  const uint output = place.output;
  const Index row = place.row, column = place.column;
  const Index entry = output / (uint)slices, first_k = (output - entry * slices) * slice_k;
  int depth = row < m && column < n ? min(slice_k, k - first_k) : 0;

  const int thread_m = thread_index() % LANES_M + thread_index() / (LANES_M * THREADS_N) * LANES_M;
  const int thread_n = thread_index() / LANES_M % THREADS_N;
  Value sums[THREAD_N][THREAD_M];
  UNROLL for (int j = 0; j < THREAD_N; ++j) { UNROLL for (int i = 0; i < THREAD_M; ++i) sums[j][i] = ZERO; }

  await_previous_kernel();
  Panel a_panel = make_panel(matrix_at(const In, a, entry) + a_index(row, first_k, ld_of(a)), ld_of(a),
                             m - row, TILE_M, TRANS_A);
  Panel b_panel = make_panel(matrix_at(const In, b, entry) + b_index(first_k, column, ld_of(b)), ld_of(b),
                             n - column, TILE_N, !TRANS_B);
  InPack a_packs[LOADS(TILE_M)], b_packs[LOADS(TILE_N)];
  fetch(a_packs, &a_panel, depth, TILE_M, TRANS_A);
  fetch(b_packs, &b_panel, depth, TILE_N, !TRANS_B);

  // One barrier a turn is enough: a stage is written again only after the next turn's barrier.
  for (int stage = 0; depth > 0; stage ^= 1) {
    LOCAL Pack* a_stage = a_stages + stage * STAGE_PACKS(TILE_M);
    LOCAL Pack* b_stage = b_stages + stage * STAGE_PACKS(TILE_N);
    deposit(a_stage, a_packs, TILE_M, TRANS_A, CONJ_A);
    deposit(b_stage, b_packs, TILE_N, !TRANS_B, CONJ_B);
    depth -= TILE_K;
    fetch(a_packs, &a_panel, depth, TILE_M, TRANS_A);
    fetch(b_packs, &b_panel, depth, TILE_N, !TRANS_B);
    sync_block();
    multiply_stage(sums, a_stage + thread_m, b_stage + thread_n);
  }

  const Epilogue epilogue = epilogue_of((Index)output);
  UNROLL for (int j = 0; j < THREAD_N; ++j) {
    const Index own_column = column + (j / PACK * THREADS_N + thread_n) * PACK + j % PACK;
    UNROLL for (int i = 0; i < THREAD_M; i += PACK) {
      const Index own_row = row + i * THREADS_M + thread_m * PACK;
      if (own_row < m && own_column < n) store_pack(&epilogue, &sums[j][i], own_row, own_column, m);
    }
  }
}
