// Writes a stretch of K of one factor as plain real numbers, for `multiply.cl`: transposed, conjugated and
// completed as its form says, in panels of `width` lines, with zeros after the last line.
// A line is a row of the left factor or a column of the right one. A complex element becomes the block
// [re -im; im re] on the left and the column [re; im] on the right, so the product's parts come interleaved.
#include "check/matrix.h"

FUNCTION Number element_of(const Matrix* matrix, Index entry, Index row, Index column) {
  const bool stored = is_stored(matrix->form, row, column);
  if (!stored && !(matrix->form & (SYMMETRIC | HERMITIAN))) return number(row == column ? 1 : 0, 0);
  Number z = load(matrix, position_of(matrix, entry, stored ? row : column, stored ? column : row));
  if (matrix->form & HERMITIAN) z.im = row == column ? 0 : stored ? z.im : -z.im;
  return z;
}

KERNEL(THREADS)
check_expand(Index elements, OPERAND(x), Index is_left, Index lines_are_columns, Index conjugated,
             Index width, Index panels, Index first_p, Index depth, MATRIX(expanded)) {
  await_previous_kernel();
  const Matrix matrix = operand_of(x);
  const int p_shift = parts_of(matrix.type) - 1, line_shift = is_left ? p_shift : 0;
  const Index lines = lines_are_columns ? matrix.columns : matrix.rows;
  GLOBAL Real* out = matrix_at(Real, expanded, 0);

  Index known_panel = -1, entry = 0, first_line = 0;
  FOR_EACH(at, 0, elements, width, depth) {
    if (at.entry != known_panel) {
      known_panel = at.entry;
      entry = known_panel / panels;
      first_line = known_panel % panels * width;
    }
    const Index real_line = first_line + at.row, real_p = first_p + at.column;
    const Index line = real_line >> line_shift, p = real_p >> p_shift;
    Number z = number(0, 0);
    if (line < lines)
      z = element_of(&matrix, entry, lines_are_columns ? p : line, lines_are_columns ? line : p);
    if (conjugated) z.im = -z.im;
    const int line_part = (int)real_line & line_shift, p_part = (int)real_p & p_shift;
    out[at.element] = line_part == p_part ? z.re : is_left && p_part ? -z.im : z.im;
  }
}
