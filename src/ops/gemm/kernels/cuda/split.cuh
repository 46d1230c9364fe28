// An f32 is exactly the sum of three bf16 parts, unless it is not finite or lies near an end of its range.
// The kernels that split A and B also note their exponents. Two kernels follow, and by those exponents one of
// them returns at once: a multiply of the parts, and an ordinary multiply of A and B.
//
// With SPLITS_X the multiply of the parts splits B itself. It then always runs, and the ordinary multiply may
// write the result again.
#include "portable/dialect.h"

// Takes the nearest bf16 away from each of two values, and returns the two side by side. What remains is
// exact.
FUNCTION uint take_parts(float& first, float& second) {
  uint pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  first -= as_float(pair << 16);
  second -= as_float(pair & 0xffff0000);
  return pair;
}

// The extremes of an operand's biased exponents, leaving out its zeros. Both start at 0 and only grow.
struct Exponents {
  uint highest;
  uint below_top;  // 255 less the lowest

  FUNCTION Exponents of_warp() const {
    return {__reduce_max_sync(~0u, highest), __reduce_max_sync(~0u, below_top)};
  }
  FUNCTION void add_to(Exponents* all) const {
    atomicMax(&all->highest, highest);
    atomicMax(&all->below_top, below_top);
  }
};

// What one thread has seen, in a form that is cheap to keep up: bits without their sign. Negated, a zero
// stays 0, and of the others the smallest becomes the largest.
struct Extremes {
  uint largest = 0, negated_least = 0;

  FUNCTION void include(float x) {
    largest = max(largest, as_uint(x) << 1);
    negated_least = max(negated_least, -(as_uint(x) << 1));
  }
  FUNCTION Exponents exponents() const {
    return {largest >> 24, negated_least != 0 ? 255 - (-negated_least >> 24) : 0};
  }
};

// Adds what a block's threads have seen. Every thread of the block must call it.
FUNCTION void publish(Exponents seen, Exponents* all) {
  __shared__ Exponents of_warp[32];
  seen = seen.of_warp();
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = seen;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  seen = (threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : Exponents{}).of_warp();
  if (threadIdx.x == 0) seen.add_to(all);
}

// `of` has A's exponents, and then B's.
FUNCTION bool can_split(const volatile Exponents* of) {
  const int highest_a = (int)of[0].highest - 127, lowest_a = 128 - (int)of[0].below_top;
  const int highest_b = (int)of[1].highest - 127, lowest_b = 128 - (int)of[1].below_top;
  // A value's last bit lies 23 places below its first, and f32's normal numbers end at 2^-126.
  constexpr int LOWEST = -126 + 23;
  // A value must not round up to infinity, nor a sum of 2^29 products overflow.
  constexpr int HIGHEST = 126, HIGHEST_PRODUCT = 126 - 2 - 29;
  return min(lowest_a, lowest_b) >= LOWEST && lowest_a + lowest_b >= LOWEST &&
         max(highest_a, highest_b) <= HIGHEST && highest_a + highest_b <= HIGHEST_PRODUCT;
}

// SPLIT_OPERANDS marks the kernels that make or multiply parts, and STANDS_IN the ordinary one behind them.
#if SPLITS_X
#define SPLIT_PARAMETERS , MATRIX(exponents)
#define is_other_kernels_turn() false
#elif SPLIT_OPERANDS || STANDS_IN
#if STANDS_IN
#define SPLIT_PARAMETERS , MATRIX(exponents), Index tiles
#else
#define SPLIT_PARAMETERS , MATRIX(exponents)
#endif
#define is_other_kernels_turn() \
  (await_previous_kernel(), can_split((const volatile Exponents*)exponents.base) != SPLIT_OPERANDS)
#else
#define SPLIT_PARAMETERS
#define is_other_kernels_turn() false
#endif
