// The secular equation 1 + sum(z[i]^2 / (pole[i] - x)) = 0, whose roots are the eigenvalues of a diagonal
// matrix plus z z'. For singular values, the poles and the roots are squares. The poles ascend, and a root
// lies above each. A root is kept as its offset from the nearest pole, so that every distance to it has all
// its digits.
#include "portable/spectral/lanes.h"

// Deflation keeps every divisor in the loops over poles far from both ends of the range.
#ifdef __OPENCL_VERSION__
#define quick_reciprocal(x) (1 / (x))
#else
#include "cuda/reciprocals.cuh"
#endif

typedef struct {
  GLOBAL Real* poles;  // for singular values, their square roots
  GLOBAL Real* z;
  int first, end;
} Secular;

typedef struct {
  Real origin;  // as in `poles`
  Real offset;
} Root;

FUNCTION Real distance_of(Real pole, Real origin) {
  return (pole - origin) * (HERMITIAN ? 1 : pole + origin);
}
FUNCTION Real gap_of(Real pole, Root root) { return distance_of(pole, root.origin) - root.offset; }
FUNCTION Real value_of(Root root) {
  return HERMITIAN ? root.origin + root.offset : sqrt(fma(root.origin, root.origin, root.offset));
}

// The function at one point. There, it has the value and the slope of `rest` plus just the two nearest poles,
// with the weights `below` and `above`.
typedef struct {
  Real value, rounding;
  Real rest, below, above;
} Fit;

FUNCTION Fit fit_at(Secular s, int index, Root x) {
  const Real under = s.poles[index], over = s.poles[min(index + 1, s.end - 1)];
  Fit fit = {0, 0, 0, 0, 0};
  FOR_LANES(i, s.first, s.end) {
    const Real nearest = i <= index ? under : over, inverse = quick_reciprocal(gap_of(s.poles[i], x));
    const Real term = s.z[i] * s.z[i] * inverse, share = s.z[i] * (gap_of(nearest, x) * inverse);
    fit.value += term;
    fit.rounding += fabs(term);
    fit.rest = fma(term, distance_of(s.poles[i], nearest) * inverse, fit.rest);
    fit.below += i <= index ? share * share : 0;
    fit.above += i <= index ? 0 : share * share;
  }
  const Fit whole = {1 + lanes_sum(fit.value), (1 + lanes_sum(fit.rounding)) * ULP, 1 + lanes_sum(fit.rest),
                     lanes_sum(fit.below), lanes_sum(fit.above)};
  return whole;
}

// The x from 0 to `width` at which rest - near / x + far / (width - x) is 0.
FUNCTION Real root_of_fit(Real rest, Real near, Real far, Real width) {
  const Real sum = fma(rest, width, far), b = sum + near;
  const Real root = sqrt(fma(sum - near, sum - near, 4 * near * far));
  return b > 0 ? 2 * near * width / (b + root) : (b - root) / (2 * rest);
}

// The root above pole `index`.
FUNCTION Root solve_secular(Secular s, int index) {
  const int trusted_steps = 12;  // later, every other step bisects, so that the search must end
  const bool is_last = index == s.end - 1;
  Real squares = 0;
  FOR_LANES(i, s.first, is_last ? s.end : 0) squares = fma(s.z[i], s.z[i], squares);
  const Real width = is_last ? 4 * lanes_sum(squares) : distance_of(s.poles[index + 1], s.poles[index]);

  Root x = {s.poles[index], width / 2};
  Fit fit = fit_at(s, index, x);
  const Real sign = is_last || fit.value >= 0 ? 1 : -1;
  if (sign < 0) x.origin = s.poles[index + 1];

  // The root's distance from the origin lies from `low` to `high`.
  Real distance = width / 2, low = LEAST_ACCURATE, high = distance;
  for (int step = 0; fabs(fit.value) > fit.rounding; ++step) {
    Real next = sign > 0 ? root_of_fit(fit.rest, fit.below, fit.above, width)
                         : root_of_fit(-fit.rest, fit.above, fit.below, width);
    if (fabs(next - distance) <= ULP * distance) break;
    if (!(low < next && next < high) || (step >= trusted_steps && step % 2 == 0)) next = between(low, high);
    if (!(low < next && next < high)) break;
    distance = next;
    x.offset = sign * distance;
    fit = fit_at(s, index, x);
    if (sign * fit.value < 0) {
      low = distance;
    } else {
      high = distance;
    }
  }
  x.offset = sign * distance;
  return x;
}
