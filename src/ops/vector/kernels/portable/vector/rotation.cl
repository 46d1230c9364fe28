// ROTG and ROTMG, with the reference BLAS's conventions for signs and zeros. A thread makes one rotation.
#include "portable/level3/pivot.h"
#include "portable/vector/vectors.h"

FUNCTION Real modulus(Value v) { return hypot(real_part(v), imaginary_part(v)); }
FUNCTION Value over(Value v, Real divisor) {
  return make_value(real_part(v) / divisor, imaginary_part(v) / divisor);
}
FUNCTION bool is_nan(Value v) {
  return real_part(v) != real_part(v) || imaginary_part(v) != imaginary_part(v);
}
// v / |v|, with no overflow or loss of digits on the way.
FUNCTION Value phase_of(Value v) {
  const Value safe = times_real(v, pivot_scale(v));
  return over(safe, modulus(safe));
}

// (c, s; -conj(s), c) takes (a, b) to (r, 0). A real b becomes the number from which c and s follow.
FUNCTION void make_rotation(GLOBAL Value* a, GLOBAL Value* b, GLOBAL Real* c, GLOBAL Value* s) {
  const Value f = *a, g = *b;
  if (is_zero(g)) {
    *c = 1;
    *s = ZERO;
    if (!IS_COMPLEX) *b = ZERO;
  } else if (is_zero(f)) {
    *c = 0;
    *s = IS_COMPLEX ? conjugate(phase_of(g)) : ONE;
    *a = IS_COMPLEX ? make_value(modulus(g), 0) : g;
    if (!IS_COMPLEX) *b = ONE;
  } else {
    const bool f_leads = largest_part(f) > largest_part(g);
    const Real scale = pivot_scale(f_leads ? f : g);
    const Value safe_f = times_real(f, scale), safe_g = times_real(g, scale);
    const Real norm =
        is_nan(f) || is_nan(g) ? as_float(0x7fc00000u) : hypot(modulus(safe_f), modulus(safe_g));
#if IS_COMPLEX
    *c = modulus(safe_f) / norm;
    *s = multiply(phase_of(f), over(conjugate(safe_g), norm));
    *a = over(times_real(phase_of(f), norm), scale);
#else
    const Real r = copysign(norm, f_leads ? f : g), cosine = safe_f / r, sine = safe_g / r;
    *c = cosine;
    *s = sine;
    *a = r / scale;
    *b = f_leads ? sine : cosine != 0 ? 1 / cosine : 1;
#endif
  }
}

#if !IS_COMPLEX
#define STEP ((Real)4096)

// Brings a weight into (1 / STEP^2, STEP^2), and returns what its row of the matrix must be multiplied by.
FUNCTION Real rescale(Real* weight) {
  Real factor = 1;
  // The reference's lower limit, which in double precision lies just above 1 / STEP^2.
  const Real lowest = IS_DOUBLE ? (Real)59604645 / (Real)1000000000000000L : 5.96046e-8f;
  if (*weight == 0 || *weight - *weight != 0) return factor;  // an infinity would never get there
  for (; fabs(*weight) <= lowest; *weight *= STEP * STEP) factor /= STEP;
  for (; fabs(*weight) >= STEP * STEP; *weight /= STEP * STEP) factor *= STEP;
  return factor;
}

// The matrix H that zeroes the second of (sqrt(d1) x1, sqrt(d2) y1). `param` gets a flag, as `map.cl` reads
// it, and those of h11, h21, h12 and h22 that the flag does not imply.
FUNCTION void make_modified_rotation(GLOBAL Real* d1, GLOBAL Real* d2, GLOBAL Real* x1, Real y1,
                                     GLOBAL Real* param) {
  const Real p1 = *d1 * *x1, p2 = *d2 * y1, q1 = p1 * *x1, q2 = p2 * y1;
  if (!(*d1 < 0) && p2 == 0) {
    param[0] = -2;
    return;
  }
  const bool keeps_order = fabs(q1) > fabs(q2);
  const Real h11 = keeps_order ? 1 : p1 / p2, h12 = keeps_order ? p2 / p1 : 1;
  const Real h21 = keeps_order ? -y1 / *x1 : -1, h22 = keeps_order ? 1 : *x1 / y1;
  const Real determinant = keeps_order ? 1 - h12 * h21 : 1 + h11 * h22;
  if (*d1 < 0 || (keeps_order ? !(determinant > 0) : q2 < 0)) {
    *d1 = *d2 = *x1 = param[1] = param[2] = param[3] = param[4] = 0;
    param[0] = -1;
    return;
  }
  Real first = (keeps_order ? *d1 : *d2) / determinant, second = (keeps_order ? *d2 : *d1) / determinant;
  const Real upper = rescale(&first), lower = rescale(&second);
  const Real flag = upper != 1 || lower != 1 ? -1 : keeps_order ? 0 : 1;
  *x1 = (keeps_order ? *x1 : y1) * determinant * upper;
  *d1 = first;
  *d2 = second;
  param[0] = flag;
  if (flag != 0) param[1] = h11 * upper, param[4] = h22 * lower;
  if (flag != 1) param[2] = h21 * lower, param[3] = h12 * upper;
}
#endif

KERNEL(THREADS)
vector_rotation(MATRIX(a), MATRIX(b), MATRIX(x), MATRIX(y), MATRIX(param), Index batch, Index modified) {
  await_previous_kernel();
  const Index entry = block_index() * THREADS + thread_index();
  if (entry >= batch) return;
  GLOBAL Value* first = matrix_at(Value, a, entry);
  GLOBAL Value* second = matrix_at(Value, b, entry);
  GLOBAL Real* third = vector_at(Real, x, entry);
  GLOBAL Value* fourth = vector_at(Value, y, entry);
  if (!modified) make_rotation(first, second, third, fourth);
#if !IS_COMPLEX
  if (modified) make_modified_rotation(first, second, third, *fourth, matrix_at(Real, param, entry));
#endif
}
