// Compares each stored element of a result with what the reference product implies, and erases those that are
// right. After it, all of a right result's buffer holds `filler`. Constants: ROWS and COLUMNS of a tile.
#include "check/data.h"

// What the sums S are to the result.
enum {
  PRODUCT,    // it is activation(alpha S + beta C + bias)
  TWO_SIDED,  // it is alpha S, its transpose (conjugated if Hermitian), and beta C
  SOLUTION,   // S has the result as a factor, and must be alpha C
  INVERSE     // S has the result as a factor, and must be the identity
};
enum { RELU = 1, GELU = 2 };

typedef struct {
  GLOBAL const Real* data;
  Index row_tiles, column_tiles, slices, slice_size;
  int parts;
} Sums;

FUNCTION Number sum_at(const Sums* sums, Index entry, Index row, Index column) {
  const ulong i = row * sums->parts, j = column;
  const Index tile = (entry * sums->column_tiles + j / COLUMNS) * sums->row_tiles + i / ROWS;
  GLOBAL const Real* part = sums->data + (tile * COLUMNS + j % COLUMNS) * ROWS + i % ROWS;
  Number sum = number(0, 0);
  for (Index slice = 0; slice < sums->slices; ++slice, part += sums->slice_size)
    sum = plus(sum, number(part[0], sums->parts == 2 ? part[1] : 0));
  return sum;
}

FUNCTION Real gelu(Real v) {
  return v / 2 * (1 + tanh(REAL(0.7978845608028654) * (v + REAL(0.044715) * v * v * v)));
}

FUNCTION bool is_within(Real got, Real expected, Real allowed) {
  return got == expected || fabs(got - expected) <= allowed;
}

KERNEL(THREADS)
check_compare(Index first, Index end, OPERAND(d), Index filler, OPERAND(c), DATA(c), MATRIX(bias),
              MATRIX(reference), Index slices, Index slice_size, Index rule, Index activation, Index alpha_re,
              Index alpha_im, Index beta_re, Index beta_im, Index absolute, Index relative, MATRIX(finding)) {
  await_previous_kernel();
  const Matrix result = operand_of(d), before = operand_of(c);
  const Data data = data_of(c);
  const int parts = parts_of(result.type);
  const Sums sums = {matrix_at(const Real, reference, 0),
                     (result.rows * parts + ROWS - 1) / ROWS,
                     (result.columns + COLUMNS - 1) / COLUMNS,
                     slices,
                     slice_size,
                     parts};
  const Number alpha = number(real_of(alpha_re), real_of(alpha_im));
  const Number beta = number(real_of(beta_re), real_of(beta_im));

  FOR_EACH(at, first, end, result.rows, result.columns) {
    if (!is_stored(result.form, at.row, at.column)) continue;
    const Index position = position_of(&result, at.entry, at.row, at.column);
    const Number sum = sum_at(&sums, at.entry, at.row, at.column);
    Number old = number(0, 0);
    if (rule == SOLUTION || size_of(beta) != 0)
      old = drawn(&data, before.type, position_of(&before, at.entry, at.row, at.column), at.row, at.column);

    Number got = sum,
           expected = rule == SOLUTION ? times(alpha, old) : number(at.row == at.column ? 1 : 0, 0);
    Real allowed = real_of(absolute);
    if (rule == PRODUCT || rule == TWO_SIDED) {
      Number product = times(alpha, sum), addend = times(beta, old);
      if (rule == TWO_SIDED) {
        const Number other = times(alpha, sum_at(&sums, at.entry, at.column, at.row));
        product = plus(product, number(other.re, result.form & HERMITIAN ? -other.im : other.im));
      }
      const Real shift =
          is_present(bias) ? load_part(result.type, matrix_at(const char, bias, 0), at.row) : 0;
      allowed += real_of(relative) * (size_of(product) + size_of(addend) + fabs(shift));
      expected = plus(plus(product, addend), number(shift, 0));
      if (result.form & HERMITIAN && at.row == at.column) expected.im = 0;
      if (activation == RELU && expected.re < 0) expected.re = 0;
      if (activation == GELU) expected.re = gelu(expected.re);
      if (allowed == 0) expected = rounded(result.type, expected);
      got = load(&result, position);
    }

    if (is_within(got.re, expected.re, allowed) && is_within(got.im, expected.im, allowed)) {
      erase(&result, position, filler);
    } else {
      const Finding fault = {at.element, got, expected};
      *matrix_at(Finding, finding, 0) = fault;
    }
  }
}
