// The warp-wide multiply of a 16 x MMA_K by an MMA_K x 8 fragment, for each input type.
// Sum 2 h + e of a lane is row 8 h + lane / 4, column 2 (lane % 4) + e.
//
// f32 and c32 are widened as they leave shared memory and run on the f64 tensor cores: on the GPUs that have
// those, this is faster than f32 arithmetic as well as more accurate.
#include "cuda/mma/tile.cuh"
#include "cuda/ptx/mma_16_bit.cuh"
#include "cuda/ptx/mma_f64.cuh"

constexpr int PARTS = IS_COMPLEX ? 2 : 1;

#if IN_TYPE == TYPE_F16 || IN_TYPE == TYPE_BF16

constexpr int MMA_K = 16;
typedef float Sum;

struct AFragment {
  uint words[4];
};
struct BFragment {
  uint words[2];
};
struct Accumulator {
  Sum sums[4];
  FUNCTION Value value(int i) const { return sums[i]; }
};

// The row address that this lane gives ldmatrix for the 8 x 8 matrix at (i, k).
template <class Tile>
FUNCTION uint matrix_row(const In* tile, int i, int k) {
  const int row = threadIdx.x % 8;
  return shared_address(tile + (Tile::ALONG_K ? Tile::offset(i + row, k) : Tile::offset(i, k + row)));
}

FUNCTION void load_a(AFragment& a, const In* tile, int row, int k) {
  const int matrix = threadIdx.x % 32 / 8;
  load_matrices<!ATile::ALONG_K>(a.words[0], a.words[1], a.words[2], a.words[3],
                                 matrix_row<ATile>(tile, row + matrix % 2 * 8, k + matrix / 2 * 8));
}

FUNCTION void load_b(BFragment& b, const In* tile, int column, int k) {
  load_matrices<!BTile::ALONG_K>(b.words[0], b.words[1],
                                 matrix_row<BTile>(tile, column, k + threadIdx.x / 8 % 2 * 8));
}

FUNCTION void mma_part(Accumulator& c, const AFragment& a, const BFragment& b, int) {
  mma_16_bit(c.sums, a.words, b.words);
}

#else

#if IN_TYPE == TYPE_TF32

constexpr int MMA_K = 8;
typedef uint Factor;
typedef float Sum;

FUNCTION Factor to_factor(float x) {
  uint rounded;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
  return rounded;
}

FUNCTION void real_mma(Sum (&c)[4], const Factor (&a)[4], const Factor (&b)[2]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, "
      "%1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

#else

constexpr int MMA_K = F64_DEPTH;
typedef double Factor;
typedef double Sum;

FUNCTION Factor to_factor(Real x) { return x; }

FUNCTION void real_mma(Sum (&c)[4], const Factor (&a)[MMA_K / 2], const Factor (&b)[MMA_K / 4]) {
#if __CUDA_ARCH__ < 900
  UNROLL for (int i = 0; i < MMA_K / 2; ++i) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[i % 2 * 2]), "+d"(c[i % 2 * 2 + 1])
        : "d"(a[i]), "d"(b[i / 2]));
  }
#else
  mma_f64(c, a, b);
#endif
}

#endif

template <int COUNT>
struct Fragment {
  Factor parts[PARTS][COUNT];

  FUNCTION void set(int i, Value v) {
    parts[0][i] = to_factor(real_part(v));
#if IS_COMPLEX
    parts[1][i] = to_factor(v.y);
#endif
  }
};
typedef Fragment<MMA_K / 2> AFragment;
typedef Fragment<MMA_K / 4> BFragment;

struct Accumulator {
  Sum parts[PARTS][4];
  FUNCTION Value value(int i) const { return make_value(parts[0][i], parts[PARTS - 1][i]); }
};

FUNCTION void load_a(AFragment& a, const In* tile, int row, int k) {
  const In* mine = tile + ATile::offset(row + threadIdx.x % 32 / 4, k + threadIdx.x % 4);
  UNROLL for (int i = 0; i < MMA_K / 2; ++i) a.set(i, a_value(mine[ATile::offset(i % 2 * 8, i / 2 * 4)]));
}

FUNCTION void load_b(BFragment& b, const In* tile, int column, int k) {
  const In* mine = tile + BTile::offset(column + threadIdx.x % 32 / 4, k + threadIdx.x % 4);
  UNROLL for (int i = 0; i < MMA_K / 4; ++i) b.set(i, b_value(mine[BTile::offset(0, i * 4)]));
}

// The products of A's real (0) or imaginary (1) part.
FUNCTION void mma_part(Accumulator& c, const AFragment& a, const BFragment& b, int part) {
  real_mma(c.parts[part], a.parts[part], b.parts[0]);
#if IS_COMPLEX
  Factor imaginary[MMA_K / 4];
  UNROLL for (int i = 0; i < MMA_K / 4; ++i) imaginary[i] = part == 0 ? b.parts[1][i] : -b.parts[1][i];
  real_mma(c.parts[1 - part], a.parts[part], imaginary);
#endif
}

#endif

FUNCTION void mma(Accumulator& c, const AFragment& a, const BFragment& b) {
  UNROLL for (int part = 0; part < PARTS; ++part) mma_part(c, a, b, part);
}
