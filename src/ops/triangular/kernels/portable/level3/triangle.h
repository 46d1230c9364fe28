// What every kernel for a triangular A receives; `families/triangle.hpp` is the host's side.
//
// All sides, triangles and transposes are one normal form: a lower triangle L of some `order`, to the left of
// `count` columns. A right side is the transposed problem, and an upper triangle is a lower one read
// backwards.
#include "portable/level3/pivot.h"
#include "triangular_layout.h"

#define OPTION_A_BY_ROWS 1  // L's rows are contiguous
#define OPTION_B_BY_ROWS 2
#define OPTION_BACKWARDS 4
#define OPTION_CONJUGATE 8
#define OPTION_UNIT 16
#define OPTION_MULTIPLY 32  // B = alpha L B, rather than B = alpha inverse(L) B
#define OPTION_INVERT 64    // B is A, and is taken for the identity

// A matrix in the normal form. Steps may be negative.
typedef struct {
  GLOBAL Value* first;
  Index row_step, column_step;
} Strided;

FUNCTION GLOBAL Value* element_of(Strided matrix, Index row, Index column) {
  return matrix.first + row * matrix.row_step + column * matrix.column_step;
}

FUNCTION Strided normal_columns(GLOBAL Value* stored, Index ld, bool by_rows, bool backwards, Index order) {
  Strided matrix = {stored, by_rows ? ld : 1, by_rows ? 1 : ld};
  if (backwards) {
    matrix.first = element_of(matrix, order - 1, 0);
    matrix.row_step = -matrix.row_step;
  }
  return matrix;
}

FUNCTION Strided normal_triangle(GLOBAL Value* stored, Index ld, bool by_rows, bool backwards, Index order) {
  Strided matrix = normal_columns(stored, ld, by_rows, backwards, order);
  if (backwards) {
    matrix.first = element_of(matrix, 0, order - 1);
    matrix.column_step = -matrix.column_step;
  }
  return matrix;
}

// L(row, column), continued beyond `order` as the identity. It reads only what BLAS may read.
FUNCTION Value triangle_at(Strided l, int row, int column, int order, int options) {
  const bool stored = row < order && row >= column + ((options & OPTION_UNIT) != 0);
  const Value value = stored ? *element_of(l, row, column) : row == column ? ONE : ZERO;
  return options & OPTION_CONJUGATE ? conjugate(value) : value;
}

#if IS_COMPLEX
FUNCTION Value times(Value a, Value b) {
  return make_value(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}
#else
FUNCTION Value times(Value a, Value b) { return a * b; }
#endif

// An inversion's column `column` is zero above this row, and is stored from here or just below.
FUNCTION int diagonal_row(int column, int order, int options) {
  return options & OPTION_BACKWARDS ? order - 1 - column : column;
}
FUNCTION int first_stored_row(int column, int order, int options) {
  return options & OPTION_INVERT ? diagonal_row(column, order, options) + ((options & OPTION_UNIT) != 0) : 0;
}
