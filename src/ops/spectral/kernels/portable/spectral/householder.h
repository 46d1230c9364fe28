#include "portable/spectral/numbers.h"

// As LAPACK's LARFG: I - tau v v' takes (beta, 0, ...) to a column, and beta is real.
typedef struct {
  Real beta;
  Value tau;
  Value factor;  // v is 1, and then the column's tail times this
} Reflector;

// From the column's first element, and the sum of the squares of the rest.
FUNCTION Reflector reflector_of(Value head, Real tail) {
  const Real re = real_part(head), im = imaginary_part(head);
  Reflector h = {re, ZERO, ZERO};
  if (fma(im, im, tail) < LEAST_ACCURATE) return h;
  h.beta = -copysign(sqrt(squared(head) + tail), re);
  h.tau = make_value((h.beta - re) / h.beta, -im / h.beta);
  h.factor = reciprocal_of(make_value(re - h.beta, im));
  return h;
}
