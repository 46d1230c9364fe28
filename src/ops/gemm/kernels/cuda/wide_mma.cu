// A small A times a very wide B, on Hopper's f64 tensor cores. f32 is widened, as in the `mma` family.
// Constants: M, K, WARPS, RESIDENTS, PREFETCHES, and WIDTH: how many neighbours along B's K can be loaded as
// one.
//
// A stays in shared memory. Each warp takes strips of 16 columns of B straight into its registers, and never
// waits for another warp. It works out the transpose, B' A', so that M is padded to 8 and not to 16.
#include "cuda/ptx/mma_f64.cuh"
#include "cuda/ptx/shared.cuh"
#include "cuda/warp.cuh"
#include "portable/gemm.h"
#include "wide_layout.h"

constexpr int ATOMS = (M + 7) / 8, STEPS = (K + 7) / 8, PITCH = WIDE_PITCH(M);
// In writing, so many neighbouring lanes share a column, and each has so many of its rows.
constexpr int LANES = M > 16 ? 32 : M > 8 ? 16 : 8, ROWS = (M + LANES - 1) / LANES;

template <class Element>
struct alignas(2 * sizeof(Element)) Pair {
  Element at[2];
};

// K may be summed in any order. So the two depths that a lane holds of a step are neighbours, and with loads
// of four, so are those of two steps.
constexpr FUNCTION bool is_paired(int step) { return WIDTH == 4 && (step | 1) < STEPS; }
FUNCTION int own_depth(int step) {
  const int lane = lane_index() % 4;
  return is_paired(step) ? step / 2 * 16 + 4 * lane + step % 2 * 2 : 8 * step + 2 * lane;
}

typedef Pair<In> Strip[STEPS][2];
typedef Pair<double> Fragments[STEPS][ATOMS][32];

// Columns past the last repeat it, and their results are dropped.
FUNCTION void load_strip(Strip& strip, const In* b, Index ldb, Index first, Index n) {
  UNROLL for (int half = 0; half < 2; ++half) {
    const In* from =
        b + b_index(TRANS_B * own_depth(0), min(first + 8 * half + lane_index() / 4, n - 1), ldb);
    UNROLL for (int step = 0; step < STEPS; ++step) {
      const auto exists = [&](int i) {
        return 8 * (step + 1 + is_paired(step)) <= K || own_depth(step) + i < K;
      };
      Pair<In>& pair = strip[step][half];
      if (TRANS_B) {
        UNROLL for (int i = 0; i < 2; ++i) pair.at[i] = exists(i) ? from[i * ldb] : 0;
        from = stepped(from, 8 * ldb);
      } else if (WIDTH == 1) {
        UNROLL for (int i = 0; i < 2; ++i) pair.at[i] = exists(i) ? from[own_depth(step) + i] : 0;
      } else if (!is_paired(step)) {
        pair = exists(0) ? *(const Pair<In>*)(from + own_depth(step)) : Pair<In>{};
      } else if (step % 2 == 0) {
        const float4 four = exists(0) ? *(const float4*)(from + own_depth(step)) : float4{};
        pair = {four.x, four.y};
        strip[step + 1][half] = {four.z, four.w};
      }
    }
  }
}

// Brings `lines` runs of LENGTH elements as far as the L2 cache.
template <int LENGTH>
FUNCTION void prefetch_runs(const In* first, Index ld, int lines) {
  constexpr int APART = 64 / sizeof(In), PARTS = (LENGTH + APART - 1) / APART;
  _Pragma("unroll 1") for (uint i = lane_index(); i < PARTS * lines; i += 32)
      fetch_ahead(first + i / PARTS * ld + i % PARTS * APART);
}

FUNCTION void stage_a(Fragments& fragments, const In* a, Index lda) {
  _Pragma("unroll 8") for (int i = threadIdx.x / 32; i < STEPS * ATOMS; i += WARPS) {
    const int row = i % ATOMS * 8 + lane_index() / 4, depth = own_depth(i / ATOMS);
    const auto element = [&](int p) -> double { return row < M && p < K ? a[a_index(row, p, lda)] : 0; };
    fragments[i / ATOMS][i % ATOMS][lane_index()] = {element(depth), element(depth + 1)};
  }
}

FUNCTION void multiply(Value* results, const Strip& strip, const Fragments& fragments) {
  double sums[ATOMS][4] = {};
  UNROLL for (int step = 0; step < STEPS; ++step) {
    const auto& [upper, lower] = strip[step];
    const double of_b[4] = {upper.at[0], lower.at[0], upper.at[1], lower.at[1]};
    UNROLL for (int atom = 0; atom < ATOMS; ++atom) {
      const Pair<double> of_a = fragments[step][atom][lane_index()];
      mma_f64(sums[atom], of_b, of_a.at);
    }
  }
  UNROLL for (int atom = 0; atom < ATOMS; ++atom) {
    UNROLL for (int half = 0; half < 2; ++half) {
      *(Pair<Value>*)(results + (8 * half + lane_index() / 4) * PITCH + 8 * atom + lane_index() % 4 * 2) = {
          (Value)sums[atom][2 * half], (Value)sums[atom][2 * half + 1]};
    }
  }
}

FUNCTION void write_strip(const Value* results, const Epilogue& epilogue, Index first, int columns) {
  constexpr int APART = 32 / LANES, TURNS = 16 / APART;
  const int row = lane_index() % LANES, column = lane_index() / LANES;
  const auto exists = [&](int turn, int i) { return column + turn * APART < columns && row + i * LANES < M; };
  Out old[TURNS][ROWS] = {};
  if (!is_zero(epilogue.beta)) {
    const Out* c = epilogue.c + row + (first + column) * epilogue.ldc;
    UNROLL for (int turn = 0; turn < TURNS; ++turn, c = stepped(c, APART * epilogue.ldc)) {
      UNROLL for (int i = 0; i < ROWS; ++i) old[turn][i] = exists(turn, i) ? c[i * LANES] : 0;
    }
  }
  Value bias[ROWS];
  UNROLL for (int i = 0; i < ROWS * HAS_BIAS; ++i) bias[i] = epilogue.bias[min(row + i * LANES, M - 1)];
  Out* d = epilogue.d + row + (first + column) * epilogue.ldd;
  UNROLL for (int turn = 0; turn < TURNS; ++turn, d = stepped(d, APART * epilogue.ldd)) {
    UNROLL for (int i = 0; i < ROWS; ++i) {
      const Value sum = results[min(row + i * LANES, M - 1) + (column + turn * APART) * PITCH];
      const Value result = times_alpha(&epilogue, sum) + epilogue.beta * old[turn][i];
      if (exists(turn, i)) d[i * LANES] = activate(HAS_BIAS ? result + bias[i] : result);
    }
  }
}

KERNEL_WITH_RESIDENTS(32 * WARPS, RESIDENTS) wide_mma_gemm(GEMM_PARAMETERS) {
  Fragments& fragments = *(Fragments*)dynamic_shared;
  Value* const results = (Value*)(dynamic_shared + WIDE_A_BYTES(M, K)) + threadIdx.x / 32 * 16 * PITCH;
  const In* const of_b = matrix_at(const In, b, 0);
  const Index stride = 16 * WARPS * block_count();
  Index first = 16 * (threadIdx.x / 32 * block_count() + block_index());
  await_previous_kernel();

  Strip strip;
  load_strip(strip, of_b, b.ld, first, n);
  stage_a(fragments, matrix_at(const In, a, 0), a.ld);
  const Epilogue epilogue = epilogue_of(0);
  __syncthreads();
  for (; first < n; first += stride) {
    const int columns = min(n - first, 16LL);
    if (!is_zero(epilogue.beta)) prefetch_runs<M>(epilogue.c + first * epilogue.ldc, epilogue.ldc, columns);
    if (PREFETCHES && first + stride + 16 <= n)
      prefetch_runs<TRANS_B ? 16 : K>(of_b + b_index(0, first + stride, b.ld), b.ld, TRANS_B ? K : 16);
    multiply(results, strip, fragments);
    __syncwarp();
    if (first + stride < n) load_strip(strip, of_b, b.ld, first + stride, n);
    write_strip(results, epilogue, first, columns);
    __syncwarp();
  }
}
