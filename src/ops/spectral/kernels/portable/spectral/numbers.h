// Constants and small functions for eigenvalues and singular values. Every matrix is first scaled by a power
// of two, so that its largest element is from 1 to 2, and no square on the way can overflow.
#include "portable/factor.h"
#include "spectral_layout.h"

#if THREADS == 1  // PoCL takes ten times as long to compile loops with barriers
#undef sync_block
#undef sync_global
#define sync_block()
#define sync_global()
#endif

#if IS_DOUBLE
#define ULP 0x1p-52
#define LEAST_NORMAL 0x1p-1022
#else
#define ULP 0x1p-23f
#define LEAST_NORMAL 0x1p-126f
#endif
// Under this, a sum of squares may have lost digits to underflow.
#define LEAST_ACCURATE (LEAST_NORMAL / ULP)
#define NOT_A_NUMBER ((Real)as_float(0x7fc00000u))
#define UNBOUNDED ((Real)as_float(0x7f800000u))

#if IS_COMPLEX
FUNCTION Real imaginary_part(Value v) { return v.y; }
FUNCTION Real modulus(Value v) { return hypot(v.x, v.y); }
FUNCTION Value times_power(Value v, int power) { return make_value(ldexp(v.x, power), ldexp(v.y, power)); }
#else
FUNCTION Real imaginary_part(Value v) { return 0; }
FUNCTION Real modulus(Value v) { return fabs(v); }
FUNCTION Value times_power(Value v, int power) { return ldexp(v, power); }
#endif

FUNCTION Real squared(Value v) { return real_part(multiply(v, conjugate(v))); }
FUNCTION Value minus(Value a, Value b) { return add(a, negate(b)); }

// The larger of `peak` and v's parts. NaN counts as infinity.
FUNCTION Real peak_with(Real peak, Value v) {
  const Real size = magnitude(v);
  return size != size ? UNBOUNDED : fmax(peak, largest_part(v));
}
FUNCTION int exponent_of(Real peak) { return peak == 0 || peak == UNBOUNDED ? 0 : ilogb(peak); }
// A matrix that is not finite is replaced by zeros, so that every iteration ends.
FUNCTION Value normalized(Value v, Real peak) {
  return peak == UNBOUNDED ? ZERO : times_power(v, -exponent_of(peak));
}
FUNCTION Real restored(Real value, Real peak) {
  return peak == UNBOUNDED ? NOT_A_NUMBER : ldexp(value, exponent_of(peak));
}

// Bisects two positive numbers: their exponents while those are far apart.
FUNCTION Real between(Real low, Real high) {
  return high > 4 * low ? sqrt(low) * sqrt(high) : low + (high - low) / 2;
}

// Equal values keep their order.
FUNCTION bool precedes(Real value, int index, Real other, int other_index) {
  return value < other || (value == other && index < other_index);
}
