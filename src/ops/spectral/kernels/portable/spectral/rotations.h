// The unitary matrices that diagonalize a 2 x 2 matrix, whose elements are at most a few hundred.
#include "portable/spectral/numbers.h"

// By rows: (a, b; c, d).
typedef struct {
  Value a, b, c, d;
} Block;

FUNCTION Block make_block(Value a, Value b, Value c, Value d) {
  const Block block = {a, b, c, d};
  return block;
}

#define IDENTITY make_block(ONE, ZERO, ZERO, ONE)

FUNCTION Block adjoint(Block m) {
  return make_block(conjugate(m.a), conjugate(m.c), conjugate(m.b), conjugate(m.d));
}

FUNCTION Value two_products(Value a, Value b, Value c, Value d) { return multiply_add(a, b, multiply(c, d)); }

FUNCTION Block block_product(Block x, Block y) {
  return make_block(two_products(x.a, y.a, x.b, y.c), two_products(x.a, y.b, x.b, y.d),
                    two_products(x.c, y.a, x.d, y.c), two_products(x.c, y.b, x.d, y.d));
}

// |v|^2 - 1, with one rounding in each part.
FUNCTION Real excess_of(Value v) {
  return fma(imaginary_part(v), imaginary_part(v), fma(real_part(v), real_part(v), (Real)-1));
}

// Scales (x, y) to length 1. Numbers just over 1 lie twice as far apart as those just under it, so a plain
// division would round small rotations up every time, and the vectors would grow. A Newton step undoes that.
FUNCTION void make_unit(Value* x, Value* y) {
  const Real factor = 1 / sqrt(squared(*x) + squared(*y));
  const Value a = times_real(*x, factor), b = times_real(*y, factor);
  const Value half_excess = make_value((excess_of(a) + squared(b)) / 2, 0);
  *x = minus_product(a, a, half_excess);
  *y = minus_product(b, b, half_excess);
}

// v / |v|, and 1 for 0.
FUNCTION Value phase_of(Value v) {
#if IS_COMPLEX
  if (is_zero(v)) return ONE;
  v = times_power(v, -ilogb(largest_part(v)));
  Value none = ZERO;
  make_unit(&v, &none);
  return v;
#else
  return v < 0 ? -1 : 1;
#endif
}

// Whether what lies off the diagonal is lost in the rounding of the diagonal, or far under the matrix's own.
FUNCTION bool is_diagonal(Block m) {
  const Real scale = fmax(fmax(largest_part(m.a), largest_part(m.d)), ULP);
  return fmax(largest_part(m.b), largest_part(m.c)) <= ULP / 2 * scale;
}

// The J of the smaller angle for which J' m J is diagonal. m is Hermitian, and its `c` is not read.
FUNCTION Block jacobi_rotation(Block m) {
  const Real half_gap = (real_part(m.d) - real_part(m.a)) / 2,
             squares = fma(half_gap, half_gap, squared(m.b));
  Value cosine = ONE;
  Value sine =
      squares < LEAST_ACCURATE ? ZERO : times_real(m.b, 1 / (half_gap + copysign(sqrt(squares), half_gap)));
  make_unit(&cosine, &sine);
  return make_block(cosine, sine, negate(conjugate(sine)), cosine);
}

// The unitary Q for which Q' m is Hermitian. It is a multiple of m + |det m| inverse(m').
FUNCTION Block polar_factor(Block m) {
  const Value phase = phase_of(minus_product(multiply(m.a, m.d), m.b, m.c));
  Value x = multiply_add(phase, conjugate(m.d), m.a), y = minus_product(m.c, phase, conjugate(m.b));
  make_unit(&x, &y);
  return make_block(x, negate(multiply(phase, conjugate(y))), y, multiply(phase, conjugate(x)));
}

// Returns left' m right, which has at most half of what m has off its diagonal, and mostly nothing.
FUNCTION Block diagonalized(Block m, Block* left, Block* right) {
  const Real off = fmax(largest_part(m.b), largest_part(m.c));
  if (!HERMITIAN) {
    *left = polar_factor(m);
    m = block_product(adjoint(*left), m);
  }
  const Block rotation = jacobi_rotation(m);
  // Among equal singular values, a wide rotation for a small gain stirs up the rest. It would double the
  // sweeps for a unitary matrix.
  if (!HERMITIAN && largest_part(m.b) < off / 2 && largest_part(rotation.b) > off) return m;
  *right = rotation;
  *left = HERMITIAN ? rotation : block_product(*left, rotation);
  // The rotation moves this much along the diagonal, which rounds less than the products would.
  const Real moved = real_part(multiply(rotation.b, conjugate(m.b))) / real_part(rotation.a);
  return make_block(make_value(real_part(m.a) - moved, 0), ZERO, ZERO, make_value(real_part(m.d) + moved, 0));
}
