// A symmetric or Hermitian matrix of which one triangle is stored.
#include "portable/types.h"

#define OPTION_UPPER 1
#define OPTION_HERMITIAN 2
#define OPTION_RIGHT 4

FUNCTION Value symmetric_at(GLOBAL const Value* a, Index ld, Index row, Index column, int options) {
  const bool stored = options & OPTION_UPPER ? row <= column : row >= column;
  const Value value = a[stored ? row + column * ld : column + row * ld];
  if (!(options & OPTION_HERMITIAN)) return value;
  return row == column ? make_value(real_part(value), 0) : stored ? value : conjugate(value);
}
