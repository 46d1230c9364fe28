// Copies an operand into scratch with K contiguous, as wgmma needs for all but 16-bit types. The copy has
// `extent` columns, one for each row of op(A) or column of op(B), and zeros from `depth` up to its `ld`.
//
// With SPLIT_OPERANDS, every 16 f32 values become 32 tf32 ones: their leading 11 bits, then what remains.
#include "portable/types.h"

constexpr int SIDE = 64;
constexpr int LINES_AT_ONCE = THREADS / SIDE;

#if SPLIT_OPERANDS
FUNCTION float nearest_tf32(float x) {
  const float rounded = as_float(as_uint(x) + 0x1000 & ~0x1fff);
  return isnan(x) ? as_float(0x7fffe000) : isinf(rounded) ? as_float(as_uint(x) & ~0x1fff) : rounded;
}

FUNCTION void put(In* column, Index p, Index ld, float x) {
  const Index position = p / 16 * 32 + p % 16;
  if (position >= ld) return;
  const float high = nearest_tf32(x);
  column[position] = high;
  column[position + 16] = isfinite(x) ? nearest_tf32(x - high) : 0;
}
#else
FUNCTION void put(In* column, Index p, Index ld, In x) {
  if (p < ld) column[p] = x;
}
#endif

KERNEL(THREADS) pack_along_k(Index extent, Index depth, MATRIX(source), MATRIX(copy)) {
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
    if (i < extent) put(matrix_at(In, copy, entry) + i * copy.ld, first_p + lane, copy.ld, values[j]);
  }
}
