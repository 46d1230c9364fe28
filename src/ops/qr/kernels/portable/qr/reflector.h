// Householder reflectors in LAPACK's form: H = I - tau v v', where v starts with 1.
#include "portable/factor.h"

// A column is first scaled so that its largest element is near 2^SCALED_EXPONENT. Then 2^31 squares add up
// with no overflow, and a sum of squares is accurate from NEGLIGIBLE_SQUARE on.
#if IS_DOUBLE
#define SCALED_EXPONENT 480
#define NEGLIGIBLE_SQUARE 0x1p-960
#define EXPONENT_BIAS 1023
#ifndef __OPENCL_VERSION__
#define as_double(bits) __longlong_as_double(bits)
#define as_long(value) __double_as_longlong(value)
#endif
FUNCTION int biased_exponent(Real size) { return (int)(as_long(size) >> 52); }
FUNCTION Real two_to(int exponent) { return as_double((Index)(exponent + EXPONENT_BIAS) << 52); }
#else
#define SCALED_EXPONENT 44
#define NEGLIGIBLE_SQUARE 0x1p-90f
#define EXPONENT_BIAS 127
FUNCTION int biased_exponent(Real size) { return (int)(as_uint(size) >> 23); }
FUNCTION Real two_to(int exponent) { return as_float((uint)(exponent + EXPONENT_BIAS) << 23); }
#endif

// The power of two that scales a column with this largest part. It and its reciprocal are normal numbers.
FUNCTION int scaling_exponent(Real largest) {
  return min(SCALED_EXPONENT + EXPONENT_BIAS - biased_exponent(largest), EXPONENT_BIAS - 1);
}

#if IS_COMPLEX
FUNCTION Real imaginary_part(Value v) { return v.y; }
FUNCTION Real with_largest_part(Real largest, Value v) { return fmax(largest, fmax(fabs(v.x), fabs(v.y))); }
FUNCTION Real plus_square(Real sum, Value v) { return fma(v.x, v.x, fma(v.y, v.y, sum)); }
#else
FUNCTION Real imaginary_part(Value v) { return 0; }
FUNCTION Real with_largest_part(Real largest, Value v) { return fmax(largest, fabs(v)); }
FUNCTION Real plus_square(Real sum, Value v) { return fma(v, v, sum); }
#endif

// H' takes the column (alpha, x) to (beta, 0).
typedef struct {
  Real beta;
  Value tau;      // 0 where H is the identity
  Value head;     // alpha - beta: v is (head, x) / head
  Value inverse;  // 1 / head, or 0 where H is the identity
} Reflector;

// For a scaled column, from alpha and the sum of the squares of x.
FUNCTION Reflector reflector_of(Value alpha, Real tail_square) {
  const Real re = real_part(alpha), im = imaginary_part(alpha), square = plus_square(tail_square, alpha);
  Reflector h = {re, ZERO, ZERO, ZERO};
  if ((tail_square == 0 && im == 0) || square < NEGLIGIBLE_SQUARE) return h;
  h.beta = -copysign(sqrt(square), re);
  h.head = make_value(re - h.beta, im);
#if IS_COMPLEX
  h.tau = make_value(-h.head.x / h.beta, -im / h.beta);
  h.inverse = times_real(conjugate(h.head), 1 / plus_square(0, h.head));
#else
  h.tau = -h.head / h.beta;
  h.inverse = 1 / h.head;
#endif
  return h;
}
