// What the kernels of BLAS levels 1 and 2 share. A vector arrives as a MATRIX that starts at its first
// element, and whose `ld` is its increment, which may be negative.
#include "portable/types.h"

#define inc_of(x) ld_of(x)
#define vector_at(T, x, entry) matrix_at(T, x, entry)

#if IS_COMPLEX
FUNCTION Real imaginary_part(Value v) { return v.y; }
#else
FUNCTION Real imaginary_part(Value v) { return 0; }
#endif
FUNCTION Value conjugate_if(bool condition, Value v) { return condition ? conjugate(v) : v; }
FUNCTION Value multiply(Value a, Value b) { return multiply_add(a, b, ZERO); }
FUNCTION Index least(Index a, Index b) { return a < b ? a : b; }
FUNCTION Index most(Index a, Index b) { return a > b ? a : b; }

// y = alpha sum + beta y, where y is not read if beta is 0.
FUNCTION void store_product(GLOBAL Value* y, Value alpha, Value sum, Value beta) {
  const Value product = is_zero(alpha) ? ZERO : scaled(alpha, sum);
  *y = is_zero(beta) ? product : add(product, scaled(beta, *y));
}
