// GEMV for CPUs. A work-item takes up to TILE outputs, over one of `splits` chunks of x, and streams COLUMNS
// columns of A side by side. With several chunks it writes partial sums, and `sum_splits.cl` follows.
#include "opencl/vector.h"
#include "portable/vector/vectors.h"

// Adds `count` rows of COLUMNS columns, each times its factor, to `sums`.
FUNCTION void add_columns(Value* sums, GLOBAL const Value* a, Index ld, const Value* factors, int columns,
                          int count) {
  int row = 0;
  ROLLED for (; row + WIDTH <= count; row += WIDTH) {
    Vector sum = *(LooseVector*)(sums + row);
    UNROLL for (int c = 0; c < columns; ++c) sum += product_of(factors[c], load_in(a + c * ld + row));
    *(LooseVector*)(sums + row) = sum;
  }
  ROLLED for (; row < count; ++row) {
    UNROLL for (int c = 0; c < columns; ++c) sums[row] = multiply_add(a[c * ld + row], factors[c], sums[row]);
  }
}

// Adds each column's product with `count` factors to its sum.
FUNCTION void add_products(Value* sums, GLOBAL const Value* a, Index ld, const Value* factors, int columns,
                           int count) {
  Lanes lanes[COLUMNS];
  UNROLL for (int c = 0; c < columns; ++c) lanes[c].whole = 0;
  int row = 0;
  ROLLED for (; row + WIDTH <= count; row += WIDTH) {
    const Vector factor = *(const LooseVector*)(factors + row);
    UNROLL for (int c = 0; c < columns; ++c) {
      const Vector elements = load_in(a + c * ld + row);
#if IS_COMPLEX
      lanes[c].whole.even += elements.even * factor.even - elements.odd * factor.odd;
      lanes[c].whole.odd += elements.even * factor.odd + elements.odd * factor.even;
#else
      lanes[c].whole += elements * factor;
#endif
    }
  }
  UNROLL for (int c = 0; c < columns; ++c) {
    Value sum = sums[c];
    UNROLL for (int i = 0; i < WIDTH; ++i) sum = add(sum, lanes[c].at[i]);
    ROLLED for (int i = row; i < count; ++i) sum = multiply_add(a[c * ld + i], factors[i], sum);
    sums[c] = sum;
  }
}

// `columns` is a constant wherever this is inlined.
FUNCTION void add_strip(bool transposed, Value* sums, GLOBAL const Value* a, Index ld, const Value* factors,
                        int column, int columns, int rows) {
  if (transposed) {
    add_products(sums + column, a + column * ld, ld, factors, columns, rows);
  } else {
    add_columns(sums, a + column * ld, ld, factors + column, columns, rows);
  }
}

WHOLE_TASK void multiply_tile(bool transposed, Value* sums, GLOBAL const Value* a, Index ld,
                              const Value* factors, int rows, int columns) {
  int column = 0;
  ROLLED for (; column + COLUMNS <= columns; column += COLUMNS)
      add_strip(transposed, sums, a, ld, factors, column, COLUMNS, rows);
  ROLLED for (; column < columns; ++column) add_strip(transposed, sums, a, ld, factors, column, 1, rows);
}

KERNEL(1)
cpu_gemv(SCALAR(alpha), SCALAR(beta), MATRIX(a), MATRIX(x), MATRIX(y), MATRIX(partials), Index m, Index n,
         Index transposed, Index conjugated, Index outputs, Index tiles, Index splits, Index chunk) {
  const Index tile = block_index() % tiles, split = block_index() / tiles % splits;
  const Index entry = block_index() / tiles / splits;
  const Index length = transposed ? n : m, end = least(transposed ? m : n, (split + 1) * chunk);
  const Index first = tile * outputs;
  const int count = (int)least(outputs, length - first);
  const Value of_sum = scalar_of(alpha), of_y = scalar_of(beta);
  GLOBAL const Value* xs = vector_at(const Value, x, entry);

  Value sums[TILE], factors[TILE];
  for (int i = 0; i < count; ++i) sums[i] = ZERO;
  for (Index k = split * chunk; k < end && !is_zero(of_sum); k += TILE) {
    const int depth = (int)least(TILE, end - k);
    // conj(A) x is conj(A conj(x)).
    for (int i = 0; i < depth; ++i) factors[i] = conjugate_if(conjugated, xs[(k + i) * inc_of(x)]);
    const Index corner = transposed ? k + first * ld_of(a) : first + k * ld_of(a);
    multiply_tile(transposed, sums, matrix_at(const Value, a, entry) + corner, ld_of(a), factors,
                  transposed ? depth : count, transposed ? count : depth);
  }

  GLOBAL Value* ys = vector_at(Value, y, entry) + first * inc_of(y);
  GLOBAL Value* parts = matrix_at(Value, partials, entry) + split * length + first;
  ROLLED for (int i = 0; i < count; ++i) {
    const Value sum = conjugate_if(conjugated, sums[i]);
    if (splits == 1) {
      store_product(ys + i * inc_of(y), of_sum, sum, of_y);
    } else {
      parts[i] = sum;
    }
  }
}
