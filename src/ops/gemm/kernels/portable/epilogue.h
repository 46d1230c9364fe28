// From a finished sum to D = activation(alpha sum + beta C + bias), for every GEMM kernel on either back end.
// Constants: HAS_BIAS, HAS_SCALES, ACTIVATION, and KEEP_LOWER or KEEP_UPPER to write one triangle.
#include "gemm_layout.h"
#include "portable/types.h"

#define ACTIVATION_RELU 1
#define ACTIVATION_GELU 2

typedef struct {
  Value alpha, beta;
  GLOBAL const Out* c;
  GLOBAL Out* d;
  GLOBAL const Out* bias;
  Index ldc, ldd;
} Epilogue;

#define scale_of(x) make_value(HAS_SCALES&& is_present(x) ? *matrix_at(const Real, x, 0) : 1, 0)

// The Epilogue of one output matrix, in a kernel that has EPILOGUE_PARAMETERS.
#define epilogue_of(entry)                                                                               \
  make_epilogue(scaled(scale_of(scale_a), scaled(scale_of(scale_b), scalar_of(alpha))), scalar_of(beta), \
                matrix_at(const Out, c, entry), ld_of(c), matrix_at(Out, d, entry), ld_of(d),            \
                HAS_BIAS ? matrix_at(const Out, bias, 0) : 0)

FUNCTION Epilogue make_epilogue(Value alpha, Value beta, GLOBAL const Out* c, Index ldc, GLOBAL Out* d,
                                Index ldd, GLOBAL const Out* bias) {
  const Epilogue e = {alpha, beta, c, d, bias, ldc, ldd};
  return e;
}

FUNCTION bool is_kept(Index row, Index column) {
  return (!KEEP_LOWER || row >= column) && (!KEEP_UPPER || row <= column);
}

// Whether a tile with this first element and size holds anything to write.
FUNCTION bool is_tile_kept(Index row, Index column, int rows, int columns) {
  return (!KEEP_LOWER || row + rows > column) && (!KEEP_UPPER || row < column + columns);
}

FUNCTION Value activate(Value v) {
#if ACTIVATION == ACTIVATION_RELU
  return v < 0 ? 0 : v;
#elif ACTIVATION == ACTIVATION_GELU
  // v (1 + tanh u) / 2, written so that nothing cancels. Where exp would overflow, the factor is 0. So minus
  // infinity gives NaN, as the plain formula does.
#if IS_DOUBLE
  const Real exponent = -v * (1.5957691216057308 + 0.07135481627260025 * v * v), largest = 700.0;
#else
  const Real exponent = -v * (1.5957691216f + 0.0713548163f * v * v), largest = 87.0f;
#endif
  return (exponent > largest ? v * 0 : v) / (1 + exp(fmin(exponent, largest)));
#else
  return v;
#endif
}

// An alpha of 0 drops the sum, whatever A and B held.
FUNCTION Value times_alpha(const Epilogue* e, Value sum) {
  return is_zero(e->alpha) ? ZERO : scaled(e->alpha, sum);
}

// From alpha sum + beta C.
FUNCTION Value biased_and_activated(const Epilogue* e, Value v, Index row) {
  return activate(HAS_BIAS ? add(v, from_out(e->bias[row])) : v);
}

// For a kernel that loads C ahead of time. Where beta is 0, `c` must be 0.
FUNCTION Value result_given_c(const Epilogue* e, Value sum, Out c, Index row) {
  return biased_and_activated(e, add(times_alpha(e, sum), scaled(e->beta, from_out(c))), row);
}

// C is read only where beta is not 0.
FUNCTION Value result_of(const Epilogue* e, Value sum, Index row, Index column) {
  Value v = times_alpha(e, sum);
  if (!is_zero(e->beta)) v = add(v, scaled(e->beta, from_out(e->c[row + column * e->ldc])));
  return biased_and_activated(e, v, row);
}

// The caller has checked that the element is inside the matrix.
FUNCTION void store_result(const Epilogue* e, Value sum, Index row, Index column) {
  if (is_kept(row, column)) e->d[row + column * e->ldd] = to_out(result_of(e, sum, row, column));
}
