// The four reductions, chosen by REDUCTION. Each has a Partial result, which starts as `nothing()`, `take`s
// elements, `merge`s with another, and gives a Result.
#include "portable/vector/vectors.h"

#define DOT 0
#define NRM2 1
#define ASUM 2
#define IAMAX 3

FUNCTION Real absolute_sum(Value v) { return fabs(real_part(v)) + fabs(imaginary_part(v)); }

#if REDUCTION == DOT || REDUCTION == ASUM

#if REDUCTION == DOT
typedef Value Partial;
FUNCTION Partial nothing() { return ZERO; }
FUNCTION Partial merge(Partial a, Partial b) { return add(a, b); }
FUNCTION Partial take(Partial sum, Value x, Value y, Index position) { return multiply_add(x, y, sum); }
#else
typedef Real Partial;
FUNCTION Partial nothing() { return 0; }
FUNCTION Partial merge(Partial a, Partial b) { return a + b; }
FUNCTION Partial take(Partial sum, Value x, Value y, Index position) { return sum + absolute_sum(x); }
#endif
typedef Partial Result;
FUNCTION Result result_of(Partial sum) { return sum; }

#elif REDUCTION == NRM2

// Blue's method: small, medium and large parts are summed apart, each scaled so that no square underflows and
// 2^32 of them do not overflow.
#if IS_DOUBLE
#define MEDIUM_RANGE 0x1p480
#define SMALL_SCALE 0x1p600
#define LARGE_SCALE 0x1p-544
#else
#define MEDIUM_RANGE 0x1p44f
#define SMALL_SCALE 0x1p88f
#define LARGE_SCALE 0x1p-82f
#endif

typedef struct {
  Real small, medium, large;
} Partial;
typedef Real Result;

FUNCTION Partial nothing() {
  const Partial none = {0, 0, 0};
  return none;
}
FUNCTION Partial merge(Partial a, Partial b) {
  const Partial both = {a.small + b.small, a.medium + b.medium, a.large + b.large};
  return both;
}
FUNCTION Partial take_part(Partial sums, Real part) {
  const bool is_small = fabs(part)<1 / MEDIUM_RANGE, is_large = fabs(part)> MEDIUM_RANGE;
  const Real small = is_small ? part * SMALL_SCALE : 0, large = is_large ? part * LARGE_SCALE : 0;
  const Real medium = is_small || is_large ? 0 : part;  // NaN too
  const Partial more = {fma(small, small, sums.small), fma(medium, medium, sums.medium),
                        fma(large, large, sums.large)};
  return more;
}
FUNCTION Partial take(Partial sums, Value x, Value y, Index position) {
  sums = take_part(sums, real_part(x));
  return IS_COMPLEX ? take_part(sums, imaginary_part(x)) : sums;
}
FUNCTION Result result_of(Partial sums) {
  if (sums.medium != sums.medium) return sums.medium;
  const Real lower = hypot(sqrt(sums.medium), sqrt(sums.small) * (1 / SMALL_SCALE));
  return hypot(sqrt(sums.large) * (1 / LARGE_SCALE), lower);
}

#else

// The first of the largest, counted from 1. BLAS starts from the first element and moves on only to a larger
// one, so a NaN wins if it comes first, and else never.
typedef struct {
  Real size;
  int place;
} Partial;
typedef int Result;

FUNCTION Partial nothing() {
  const Partial none = {-1, 0};
  return none;
}
FUNCTION Partial merge(Partial a, Partial b) {
  return b.size > a.size || (b.size == a.size && b.place < a.place) ? b : a;
}
FUNCTION Partial take(Partial best, Value x, Value y, Index position) {
  const Real size = absolute_sum(x), infinity = as_float(0x7f800000u);
  const Partial next = {position == 0 && size != size ? infinity : size, (int)position + 1};
  return next.size > best.size ? next : best;
}
FUNCTION Result result_of(Partial best) { return best.place; }

#endif
