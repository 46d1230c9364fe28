// GEMM with mma.sync, for sm_80 and later: f16, bf16 and tf32, and f32, f64, c32 and c64 on the f64 tensor
// cores.
//
// A block computes one TILE_M x TILE_N tile, with STREAM_K perhaps shares of two, and with STANDS_IN several
// in turn. cp.async keeps a ring of STAGES tiles of A and B in flight, and each warp loads its next fragments
// while it multiplies the present ones.
#include "cuda/mma/atom.cuh"
#include "cuda/mma/results.cuh"
#include "cuda/split.cuh"
#include "cuda/stream_k.cuh"
#include "portable/tile_order.h"

constexpr int WARP_M = TILE_M / WARPS_M, WARP_N = TILE_N / WARPS_N;
constexpr int ATOMS_M = WARP_M / 16, ATOMS_N = WARP_N / 8;
constexpr int SUBSTEPS = TILE_K / MMA_K;
static_assert(SUBSTEPS % 2 == 0, "the two sets of fragments alternate");

FUNCTION In* a_stage(int stage) { return (In*)dynamic_shared + stage * (ATile::ELEMENTS + BTile::ELEMENTS); }
FUNCTION In* b_stage(int stage) { return a_stage(stage) + ATile::ELEMENTS; }
FUNCTION int next_stage(int stage) { return stage + 1 < STAGES ? stage + 1 : 0; }

FUNCTION int warp_row() { return threadIdx.x / 32 % WARPS_M * WARP_M; }
FUNCTION int warp_column() { return threadIdx.x / 32 / WARPS_M * WARP_N; }

struct Fragments {
  AFragment a[ATOMS_M];
  BFragment b[ATOMS_N];

  FUNCTION void load(int stage, int substep) {
    UNROLL for (int i = 0; i < ATOMS_M; ++i)
        load_a(a[i], a_stage(stage), warp_row() + 16 * i, substep * MMA_K);
    UNROLL for (int j = 0; j < ATOMS_N; ++j)
        load_b(b[j], b_stage(stage), warp_column() + 8 * j, substep * MMA_K);
  }
};

// Walks along K, a stage at a time. Past the end it commits empty groups, so that waits count the same.
struct Fetcher {
  const In *a, *b;
  Index lda, ldb;
  int rows, columns, depth;
  int stage = 0;

  template <bool WHOLE>
  FUNCTION void fetch() {
    if (WHOLE || depth > 0) {
      ATile::fetch<WHOLE>(a_stage(stage), a, lda, rows, depth);
      BTile::fetch<WHOLE>(b_stage(stage), b, ldb, columns, depth);
    }
    commit_copies();
    a += a_index(0, TILE_K, lda);
    b += b_index(TILE_K, 0, ldb);
    depth -= TILE_K;
    stage = next_stage(stage);
  }
};

typedef Accumulator WarpSums[ATOMS_M][ATOMS_N];

// Multiplies one stage, whose first fragments are loaded, and loads those of the next.
template <bool FETCH_WHOLE>
FUNCTION void multiply_stage(WarpSums& sums, Fragments (&fragments)[2], int& stage, Fetcher& fetcher) {
  UNROLL for (int substep = 0; substep < SUBSTEPS; ++substep) {
    if (substep == SUBSTEPS - 1) {
      await_copies<STAGES - 2>();
      __syncthreads();
      stage = next_stage(stage);
    }
    fragments[(substep + 1) % 2].load(stage, (substep + 1) % SUBSTEPS);
    const Fragments& now = fragments[substep % 2];
    UNROLL for (int i = 0; i < ATOMS_M; ++i) {
      UNROLL for (int part = 0; part < PARTS; ++part) {  // keeps multiplies into one sum apart
        UNROLL for (int j = 0; j < ATOMS_N; ++j) mma_part(sums[i][j], now.a[i], now.b[j], part);
      }
    }
    if (substep == 0)
      fetcher.fetch<FETCH_WHOLE>();  // into the stage that every warp left at the last barrier
  }
}

FUNCTION void multiply(WarpSums& sums, Fetcher fetcher) {
  _Pragma("unroll 1") for (int i = 0; i < STAGES - 1; ++i) fetcher.fetch<false>();
  await_copies<STAGES - 2>();
  __syncthreads();

  Fragments fragments[2];
  fragments[0].load(0, 0);
  int stage = 0;
  if (fetcher.rows >= TILE_M && fetcher.columns >= TILE_N) {
    _Pragma("unroll 1") while (fetcher.depth >= TILE_K) multiply_stage<true>(sums, fragments, stage, fetcher);
  }
  // The fetcher is STAGES - 1 stages ahead.
  _Pragma("unroll 1") while (fetcher.depth > -(STAGES - 1) * TILE_K)
      multiply_stage<false>(sums, fragments, stage, fetcher);
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_UNIT)
    mma_gemm(GEMM_PARAMETERS STREAM_K_PARAMETERS SPLIT_PARAMETERS) {
  if (is_other_kernels_turn()) return;
  const StreamK stream{STREAM_K_ARGUMENTS};
#if STANDS_IN
  const uint turns = ((uint)tiles - blockIdx.x - 1) / gridDim.x + 1;
#else
  constexpr uint turns = 1 + STREAM_K;
#endif
  _Pragma("unroll 1") for (uint turn = 0; turn < turns; ++turn) {
    const Share share =
        STREAM_K ? stream.share(blockIdx.x, 1 - turn) : Share{blockIdx.x + turn * gridDim.x, 0, 1};
    const TilePlace place = place_of_tile(share.tile, m, n);
    const uint output = place.output;
    const int row = place.row, column = place.column;
    const uint entry = output / (uint)slices;
    const Index first_k = STREAM_K ? (Index)share.first_step * TILE_K : output % (uint)slices * slice_k;
    const Index depth = min(STREAM_K ? (Index)share.steps * TILE_K : slice_k, k - first_k);

    if (turn == 0) await_previous_kernel();
    if (share.steps <= 0 || row >= m || column >= n) continue;
    if (turn > 0) __syncthreads();  // the stages are free again
    WarpSums sums = {};
    multiply(sums, {matrix_at(const In, a, entry) + a_index(row, first_k, a.ld),
                    matrix_at(const In, b, entry) + b_index(first_k, column, b.ld), a.ld, b.ld,
                    (int)(m - row), (int)(n - column), (int)depth});
    auto& flat = reinterpret_cast<Sum(&)[sizeof sums / sizeof(Sum)]>(sums);
    if (STREAM_K && !stream.gather(flat, share, threadIdx.x / 32, THREADS / 32)) continue;
    write_results<2 * ATOMS_M, ATOMS_N, 8, 8>(
        epilogue_of(output), row + warp_row(), column + warp_column(), m, n,
        [&](int i, int j, int e) { return sums[i / 2][j].value(i % 2 * 2 + e); });
  }
}
