// Reciprocals for the critical path of a factorization. CUDA's own f64 functions branch to a routine for
// special values, and no instruction can be moved across that branch to hide their latency.
#include "portable/factor.h"

// 1 / sqrt(x), to an ulp or two. It is 0 for infinity.
FUNCTION Real reciprocal_root(Real x) {
#if IS_DOUBLE
  double plain, scaled;  // the instruction takes a subnormal number for 0
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(plain) : "d"(x));
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(scaled) : "d"(x * 0x1p64));
  const double guess =
      __double2hiint(x) < 0x00100000 ? __hiloint2double(__double2hiint(scaled) + (32 << 20), 0) : plain;
  const double finite = __double2hiint(x) == 0x7ff00000 ? 1 : x;
  const double error = fma(-finite * guess, guess, 1);
  return fma(fma(error, 0.375, 0.5), error * guess, guess);
#else
  return rsqrtf(x);
#endif
}

// 1 / x, for an x whose reciprocal is a normal number, and for infinity.
FUNCTION Real quick_reciprocal(Real x) {
  Real guess;
#if IS_DOUBLE
  asm volatile("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const Real error = fma(-x, guess, 1), better = fma(guess, fma(error, error, error), guess);
#else
  asm volatile("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
  const Real better = guess;
#endif
  // The last step rounds as a division does. The guess is already right for infinity.
  return guess == 0 ? guess : fma(better, fma(-x, better, Real(1)), better);
}

// `divisor_of`, for a d that is not 0.
FUNCTION Divisor quick_divisor_of(Value d) {
#if IS_COMPLEX
  return divisor_of(d);
#else
  const Real scale = pivot_scale(d);
  return {scale, quick_reciprocal(d * scale)};
#endif
}
