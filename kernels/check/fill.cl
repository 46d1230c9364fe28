// Writes test data to the stored elements of a matrix.
#include "check/data.h"

KERNEL(THREADS) check_fill(Index elements, OPERAND(x), DATA(x)) {
  await_previous_kernel();
  const Matrix matrix = operand_of(x);
  const Data data = data_of(x);
  FOR_EACH(at, 0, elements, matrix.rows, matrix.columns) {
    if (!is_stored(matrix.form, at.row, at.column)) continue;
    const Index position = position_of(&matrix, at.entry, at.row, at.column);
    store(&matrix, position, drawn(&data, matrix.type, position, at.row, at.column));
  }
}
