// Any matrix of level 2: full, banded or packed; general, triangular, symmetric or Hermitian.
// `families/view.hpp` is the host's side.
#include "portable/vector/vectors.h"

// A line of the matrix that a vector is multiplied by is a stored row, a stored column, or (where one
// triangle stands for both) some of each.
#define VIEW_ROWS 1
#define VIEW_COLUMNS 2
#define VIEW_CONJUGATE_ROWS 4
#define VIEW_CONJUGATE_COLUMNS 8
#define VIEW_UNIT_DIAGONAL 16
#define VIEW_REAL_DIAGONAL 32

// Column j has its row 0, stored or not, at j ld + curve j (j - 1) / 2. That covers all three storages.
typedef struct {
  GLOBAL Value* origin;
  Index ld, curve;
  Index rows, columns;
  Index below, above;  // diagonals that are stored, beside the main one
  int options;
} View;

#define VIEW(a)                                                                                    \
  MATRIX(a), Index a##_curve, Index a##_rows, Index a##_columns, Index a##_below, Index a##_above, \
      Index a##_options
#define view_of(a, entry)                                                                         \
  {                                                                                               \
    matrix_at(Value, a, entry), ld_of(a), a##_curve, a##_rows, a##_columns, a##_below, a##_above, \
        (int)a##_options                                                                          \
  }

FUNCTION GLOBAL Value* column_of(const View* a, Index j) {
  return a->origin + j * a->ld + a->curve * (j * (j - 1) >> 1);
}

FUNCTION Value diagonal_at(const View* a, Index i) {
  if (a->options & VIEW_UNIT_DIAGONAL) return ONE;
  const Value v = column_of(a, i)[i];
  if (a->options & VIEW_REAL_DIAGONAL) return make_value(real_part(v), 0);
  return conjugate_if(a->options & (VIEW_CONJUGATE_ROWS | VIEW_CONJUGATE_COLUMNS), v);
}

// Whether place k of a stored row or column holds an element that is off the diagonal.
FUNCTION bool is_off_diagonal(const View* a, bool is_column, Index line, Index k) {
  const Index below = is_column ? k - line : line - k;
  return below != 0 && below <= a->below && -below <= a->above;
}

FUNCTION Value off_diagonal_at(const View* a, bool is_column, Index line, Index k) {
  if (is_column) return conjugate_if(a->options & VIEW_CONJUGATE_COLUMNS, column_of(a, line)[k]);
  return conjugate_if(a->options & VIEW_CONJUGATE_ROWS, column_of(a, k)[line]);
}
