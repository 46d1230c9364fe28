// GEMM on NVIDIA's tensor cores through OpenCL: f16, bf16, tf32, f32 and f64, in any layout and alignment.
// A block computes TILE_M x TILE_N. While its warps multiply one stage of local memory, the next TILE_K of
// both operands is on its way through registers to the other.
#include "opencl/ptx/atom.h"
#include "portable/panel.h"
#include "portable/tile_order.h"

#define ATOMS_M (TILE_M / WARPS_M / 16)
#define ATOMS_N (TILE_N / WARPS_N / 8)
#define A_STAGE STAGE_SIZE(TILE_M, TRANS_A)
#define B_STAGE STAGE_SIZE(TILE_N, !TRANS_B)

typedef struct __attribute__((aligned(16))) {
  Staged at[PACK];
} StagedPack;

typedef Sum WarpSums[ATOMS_M][ATOMS_N][4];

FUNCTION int warp_row() { return thread_index() / 32 % WARPS_M * (TILE_M / WARPS_M); }
FUNCTION int warp_column() { return thread_index() / 32 / WARPS_M * (TILE_N / WARPS_N); }

FUNCTION void deposit(LOCAL Staged* stage, const InPack* packs, int width, bool k_major) {
  UNROLL for (int load = 0; load < LOADS(width); ++load) {
    StagedPack pack;
    UNROLL for (int i = 0; i < PACK; ++i) pack.at[i] = to_staged(packs[load].at[i]);
    const int offset = run_of(load, width, k_major) * PITCH(width, k_major) + along_run(width, k_major);
    if (has_load(load, width)) *(LOCAL StagedPack*)(stage + offset) = pack;
  }
}

FUNCTION void multiply_stage(WarpSums sums, LOCAL const Staged* a_stage, LOCAL const Staged* b_stage) {
  UNROLL for (int k = 0; k < TILE_K; k += MMA_K) {
    Factor a[ATOMS_M][4], b[ATOMS_N][2];
    UNROLL for (int j = 0; j < ATOMS_N; ++j) load_b(b[j], b_stage, warp_column() + 8 * j, k);
    UNROLL for (int i = 0; i < ATOMS_M; ++i) load_a(a[i], a_stage, warp_row() + 16 * i, k);
    UNROLL for (int i = 0; i < ATOMS_M; ++i) {
      UNROLL for (int j = 0; j < ATOMS_N; ++j) mma(sums[i][j], a[i], b[j]);
    }
  }
}

// Which of a strip's 8 columns, and which of the warp's rows, a lane's i-th sum belongs to.
FUNCTION int strip_row(int i) { return i / 4 * 16 + atom_row(i / 2 % 2); }
FUNCTION int strip_column(int i) { return lane_index() % 4 * 2 + i % 2; }

// C may be D, so a load never moves past a store: each strip is read whole, then written.
FUNCTION void write_results(WarpSums sums, const Epilogue* e, int row, int column, int m, int n) {
  const bool reads_c = !is_zero(e->beta);
  UNROLL for (int j = 0; j < ATOMS_N; ++j) {
    Out old[4 * ATOMS_M];
    UNROLL for (int i = 0; i < 4 * ATOMS_M; ++i) {
      const int r = row + strip_row(i), s = column + 8 * j + strip_column(i);
      old[i] = reads_c && r < m && s < n && is_kept(r, s) ? e->c[r + s * e->ldc] : (Out)0;
    }
    UNROLL for (int i = 0; i < 4 * ATOMS_M; ++i) {
      const int r = row + strip_row(i), s = column + 8 * j + strip_column(i);
      const Value result = result_given_c(e, sums[i / 4][j][i % 4], old[i], min(r, m - 1));
      if (r < m && s < n && is_kept(r, s)) e->d[r + s * e->ldd] = to_out(result);
    }
  }
}

KERNEL(THREADS) ptx_mma_gemm(GEMM_PARAMETERS) {
  SHARED StagedPack memory[2 * (A_STAGE + B_STAGE) / PACK];

  const TilePlace place = place_of_block(m, n);
  const Index row = place.row, column = place.column;
  const Index entry = place.output / (uint)slices, first_k = (place.output - entry * slices) * slice_k;
  int depth = row < m && column < n ? min(slice_k, k - first_k) : 0;

  WarpSums sums;
  UNROLL for (int i = 0; i < ATOMS_M * ATOMS_N * 4; ++i) sums[i / 4 / ATOMS_N][i / 4 % ATOMS_N][i % 4] = 0;

  Panel a_panel = make_panel(matrix_at(const In, a, entry) + a_index(row, first_k, ld_of(a)), ld_of(a),
                             m - row, TILE_M, TRANS_A);
  Panel b_panel = make_panel(matrix_at(const In, b, entry) + b_index(first_k, column, ld_of(b)), ld_of(b),
                             n - column, TILE_N, !TRANS_B);
  InPack a_packs[LOADS(TILE_M)], b_packs[LOADS(TILE_N)];
  fetch(a_packs, &a_panel, depth, TILE_M, TRANS_A);
  fetch(b_packs, &b_panel, depth, TILE_N, !TRANS_B);

  // One barrier a turn is enough: a stage is written again only after the next turn's barrier.
  for (int stage = 0; depth > 0; stage ^= 1) {
    LOCAL Staged* a_stage = (LOCAL Staged*)memory + stage * (A_STAGE + B_STAGE);
    LOCAL Staged* b_stage = a_stage + A_STAGE;
    deposit(a_stage, a_packs, TILE_M, TRANS_A);
    deposit(b_stage, b_packs, TILE_N, !TRANS_B);
    depth -= TILE_K;
    fetch(a_packs, &a_panel, depth, TILE_M, TRANS_A);
    fetch(b_packs, &b_panel, depth, TILE_N, !TRANS_B);
    sync_block();
    multiply_stage(sums, a_stage, b_stage);
  }

  const Epilogue epilogue = epilogue_of((Index)place.output);
  write_results(sums, &epilogue, row + warp_row(), column + warp_column(), m, n);
}
