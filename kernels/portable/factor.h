// The arithmetic and the indexing that factorizations share.
#include "portable/level3/pivot.h"

FUNCTION Value multiply(Value a, Value b) {
#if IS_COMPLEX
  return make_value(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
#else
  return a * b;
#endif
}

FUNCTION Value minus_product(Value c, Value a, Value b) { return multiply_add(negate(a), b, c); }

// LAPACK's measure of a pivot: |re| + |im|.
FUNCTION Real magnitude(Value v) {
#if IS_COMPLEX
  return fabs(v.x) + fabs(v.y);
#else
  return fabs(v);
#endif
}

// Divides many values by one, with no overflow in its reciprocal.
typedef struct {
  Real scale;
  Value reciprocal;
} Divisor;

FUNCTION Divisor divisor_of(Value d) {
  const Divisor divisor = {pivot_scale(d), pivot_reciprocal(d)};
  return divisor;
}
FUNCTION Value divided(Value v, Divisor by) { return multiply(times_real(v, by.scale), by.reciprocal); }

// A plan factors a matrix a piece at a time, and `info` must name the first column that failed, counted from
// 1. So the piece that starts at column 0 always writes it, and a later one only where it is still 0.
FUNCTION void report_failure(GLOBAL volatile int* info, Index first, int failed_in_piece) {
  if (first == 0) {
    *info = failed_in_piece;
  } else if (failed_in_piece != 0 && *info == 0) {
    *info = (int)first + failed_in_piece;
  }
}

#ifdef WIDE_PIVOTS
#if WIDE_PIVOTS
typedef Index Pivot;
#else
typedef int Pivot;
#endif

// The row, counted from 0, that trades places with `row`. A value that no factorization gives is kept inside
// the matrix, so that it cannot lead to a stray access.
FUNCTION int partner_of(GLOBAL const Pivot* pivots, int row, int rows) {
  const Pivot partner = pivots[row];
  return partner > row && partner <= rows ? (int)partner - 1 : row;
}
#endif
