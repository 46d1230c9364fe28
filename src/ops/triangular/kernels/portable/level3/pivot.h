// A division by d as a multiplication by `pivot_scale(d)`, then by `pivot_reciprocal(d)`. The scale is a
// power of two that keeps the reciprocal a normal number: 1, but for a d near underflow or overflow.
#include "portable/types.h"

#if IS_DOUBLE
#define PIVOT_RANGE 0x1p900
#define PIVOT_STEP 0x1p96
#else
#define PIVOT_RANGE 0x1p100f
#define PIVOT_STEP 0x1p48f
#endif

#if IS_COMPLEX
FUNCTION Real largest_part(Value v) { return fmax(fabs(v.x), fabs(v.y)); }
FUNCTION Value times_real(Value v, Real factor) { return make_value(v.x * factor, v.y * factor); }
// Smith's method, which squares neither part.
FUNCTION Value reciprocal_of(Value v) {
  const bool wide = fabs(v.x) >= fabs(v.y);
  const Real large = wide ? v.x : v.y, small = wide ? v.y : v.x;
  const Real ratio = small / large, inverse = 1 / fma(small, ratio, large);
  return wide ? make_value(inverse, -ratio * inverse) : make_value(ratio * inverse, -inverse);
}
#else
FUNCTION Real largest_part(Value v) { return fabs(v); }
FUNCTION Value times_real(Value v, Real factor) { return v * factor; }
FUNCTION Value reciprocal_of(Value v) { return 1 / v; }
#endif

FUNCTION Real pivot_scale(Value d) {
  const Real size = largest_part(d);
  return size > PIVOT_RANGE ? 1 / PIVOT_STEP : size < 1 / PIVOT_RANGE ? PIVOT_STEP : 1;
}
FUNCTION Value pivot_reciprocal(Value d) { return reciprocal_of(times_real(d, pivot_scale(d))); }
