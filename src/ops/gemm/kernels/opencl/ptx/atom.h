// NVIDIA's warp-wide multiply of a 16 x MMA_K by an MMA_K x 8 fragment, as inline PTX, and the stages of
// local memory that feed it. f32 is widened on its way into a stage, and runs on the f64 tensor cores. Sum 2
// h + e of a lane is row `atom_row(h)`, column 2 (lane % 4) + e.
#include "portable/gemm.h"

#ifdef __OPENCL_VERSION__
#define asm __asm__  // strict OpenCL C lacks the short keyword, and NVRTC the long one
#endif

#define IS_16_BIT (IN_TYPE == TYPE_F16 || IN_TYPE == TYPE_BF16)

// A stage lies as its operand does, in lines that are padded so that a warp's loads meet no bank twice.
// `families/opencl/ptx_mma.cpp` derives the same size on the host.
#define PITCH(width, k_major) ((k_major) ? TILE_K | 8 : (width) + PACK)
#define STAGE_SIZE(width, k_major) (((k_major) ? (width) : TILE_K) * PITCH(width, k_major))

FUNCTION int stage_offset(int i, int k, int width, bool k_major) {
  return k_major ? i * PITCH(width, true) + k : k * PITCH(width, false) + i;
}
FUNCTION int lane_index() { return thread_index() % 32; }

#if IS_16_BIT

#define MMA_K 16
typedef ushort Staged;
typedef uint Factor;  // two neighbours along K
typedef float Sum;

FUNCTION Staged to_staged(In x) { return x; }
FUNCTION int atom_row(int h) { return 8 * h + lane_index() / 4; }

// The address that this lane gives ldmatrix for the 8 x 8 matrix at (i, k).
FUNCTION uint matrix_row(LOCAL const Staged* stage, int i, int k, int width, bool k_major) {
  const int line = lane_index() % 8;
  return (uint)(size_t)(stage + stage_offset(k_major ? i + line : i, k_major ? k : k + line, width, k_major));
}

#if TRANS_A
#define A_TURN ""
#else
#define A_TURN ".trans"
#endif
#if TRANS_B
#define B_TURN ".trans"
#else
#define B_TURN ""
#endif

FUNCTION void load_a(Factor* a, LOCAL const Staged* stage, int row, int k) {
  const int matrix = lane_index() / 8;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" A_TURN ".shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
               : "r"(matrix_row(stage, row + matrix % 2 * 8, k + matrix / 2 * 8, TILE_M, TRANS_A))
               : "memory");
}

FUNCTION void load_b(Factor* b, LOCAL const Staged* stage, int column, int k) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2" B_TURN ".shared.b16 {%0, %1}, [%2];"
               : "=r"(b[0]), "=r"(b[1])
               : "r"(matrix_row(stage, column, k + lane_index() / 8 % 2 * 8, TILE_N, !TRANS_B))
               : "memory");
}

#else

#define MMA_K 8
#if IN_TYPE == TYPE_TF32
typedef uint Staged;
typedef float Sum;
FUNCTION Staged to_staged(In x) {
  uint rounded;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
  return rounded;
}
#else
typedef double Staged;
typedef double Sum;
FUNCTION Staged to_staged(In x) { return x; }
#endif
typedef Staged Factor;

// The instruction does not care which row or which k a lane calls its first and second. So a lane takes
// neighbours, and loads them as a pair.
typedef struct __attribute__((aligned(2 * sizeof(Staged)))) {
  Staged at[2];
} Pair;

FUNCTION int atom_row(int h) { return TRANS_A ? 8 * h + lane_index() / 4 : lane_index() / 4 * 2 + h; }

FUNCTION void load_a(Factor* a, LOCAL const Staged* stage, int row, int k) {
  UNROLL for (int i = 0; i < 2; ++i) {
    const int own_row = row + atom_row(TRANS_A ? i : 0), own_k = k + lane_index() % 4 * 2 + (TRANS_A ? 0 : i);
    const Pair pair = *(LOCAL const Pair*)(stage + stage_offset(own_row, own_k, TILE_M, TRANS_A));
    UNROLL for (int j = 0; j < 2; ++j) a[TRANS_A ? i + 2 * j : j + 2 * i] = pair.at[j];
  }
}

FUNCTION void load_b(Factor* b, LOCAL const Staged* stage, int column, int k) {
  LOCAL const Staged* first =
      stage + stage_offset(column + lane_index() / 4, k + lane_index() % 4 * 2, TILE_N, !TRANS_B);
  if (TRANS_B) {
    UNROLL for (int j = 0; j < 2; ++j) b[j] = first[j * PITCH(TILE_N, false)];
  } else {
    const Pair pair = *(LOCAL const Pair*)first;
    UNROLL for (int j = 0; j < 2; ++j) b[j] = pair.at[j];
  }
}

#endif

#if IN_TYPE == TYPE_F16
#define MMA_FORM "m16n8k16.row.col.f32.f16.f16.f32"
#elif IN_TYPE == TYPE_BF16
#define MMA_FORM "m16n8k16.row.col.f32.bf16.bf16.f32"
#elif IN_TYPE == TYPE_TF32
#define MMA_FORM "m16n8k8.row.col.f32.tf32.tf32.f32"
#endif

FUNCTION void mma(Sum* c, const Factor* a, const Factor* b) {
#ifdef MMA_FORM
  asm volatile("mma.sync.aligned." MMA_FORM " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#elif ARCHITECTURE >= 90
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  UNROLL for (int i = 0; i < 4; ++i) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(c[i % 2 * 2]), "+d"(c[i % 2 * 2 + 1])
                 : "d"(a[i]), "d"(b[i / 2]));
  }
#endif
}
