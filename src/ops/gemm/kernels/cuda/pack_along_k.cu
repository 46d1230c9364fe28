// Copies an operand into scratch with K contiguous, as wgmma needs for all but 16-bit types. The copy has
// `extent` columns, one for each row of op(A) or column of op(B), and zeros from `depth` up to its `ld`.
//
// With SPLIT_OPERANDS, every 16 f32 values become a line of 64 bf16 ones: their high, middle and low parts,
// and 16 zeros. See split.cuh. Their pairs lie in the order 0, 2, 4, 6, 1, 3, 5, 7, so that a lane's share of
// a wgmma fragment is four neighbours along K.
#include "cuda/split.cuh"
#include "portable/types.h"

constexpr int SIDE = 64;
constexpr int LINES_AT_ONCE = THREADS / SIDE;

#if SPLIT_OPERANDS
typedef ushort Copied;

// Neighbouring lanes pool their values, so that each stores whole words.
FUNCTION void put(Copied* column, Index p, Index ld, float x) {
  const bool is_odd = p % 2 != 0;
  const float other = __shfl_xor_sync(~0u, x, 1);
  float first = is_odd ? other : x, second = is_odd ? x : other;
  const uint high = take_parts(first, second);
  const uint middle = take_parts(first, second);
  const uint low = take_parts(first, second);
  const Index line = p / 16 * 64;
  if (line >= ld) return;
  uint* const words = (uint*)(column + line) + p % 16 / 4 + p % 4 / 2 * 4 + (is_odd ? 8 : 0);
  words[0] = is_odd ? middle : high;
  words[16] = is_odd ? 0 : low;
}
#else
typedef In Copied;

FUNCTION void put(Copied* column, Index p, Index ld, In x) {
  if (p < ld) column[p] = x;
}
#endif

KERNEL(THREADS) pack_along_k(Index extent, Index depth, MATRIX(source), MATRIX(copy) SPLIT_PARAMETERS) {
  const uint deep = (uint)(depth - 1) / SIDE + 1, wide = (uint)(extent - 1) / SIDE + 1;
  const uint entry = blockIdx.x / (deep * wide);
  const Index first_p = blockIdx.x % deep * SIDE, first_i = blockIdx.x / deep % wide * SIDE;
  const int lane = threadIdx.x % SIDE, line = threadIdx.x / SIDE;
  await_previous_kernel();

  const In* from = matrix_at(const In, source, entry);
  In values[SIDE / LINES_AT_ONCE];
  UNROLL for (int j = 0; j < SIDE / LINES_AT_ONCE; ++j) {
    const int strided = line + j * LINES_AT_ONCE;
    const Index i = first_i + (K_CONTIGUOUS ? strided : lane), p = first_p + (K_CONTIGUOUS ? lane : strided);
    values[j] = i < extent && p < depth ? from[K_CONTIGUOUS ? p + i * source.ld : i + p * source.ld] : 0;
  }
#if !K_CONTIGUOUS
  __shared__ In tile[SIDE][SIDE + 4 / sizeof(In)];
  UNROLL for (int j = 0; j < SIDE / LINES_AT_ONCE; ++j) tile[line + j * LINES_AT_ONCE][lane] = values[j];
  __syncthreads();
  UNROLL for (int j = 0; j < SIDE / LINES_AT_ONCE; ++j) values[j] = tile[lane][line + j * LINES_AT_ONCE];
#endif
  UNROLL for (int j = 0; j < SIDE / LINES_AT_ONCE; ++j) {
    const Index i = first_i + line + j * LINES_AT_ONCE;
    if (i < extent) put(matrix_at(Copied, copy, entry) + i * copy.ld, first_p + lane, copy.ld, values[j]);
  }
#if SPLIT_OPERANDS
  Extremes seen;
  UNROLL for (const float value : values) seen.include(value);
  publish(seen.exponents(), (Exponents*)exponents.base);
#endif
}
