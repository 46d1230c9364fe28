// Test data. A value follows from its seed and its position in memory, so it can be drawn again after it was
// overwritten, and matrices of a batch that overlap agree.
#include "check/matrix.h"

enum { INTEGERS, UNIFORM, CONSTANT };

typedef struct {
  Index seed;
  int kind;
  // CONSTANT: the value. Else, where it is not 0, the matrix is a triangular system that is well conditioned,
  // with elements of this size off the diagonal.
  Real scale;
} Data;

#define DATA(x) Index x##_seed, Index x##_kind, Index x##_scale
#define data_of(x) \
  { x##_seed, (int)x##_kind, real_of(x##_scale) }

FUNCTION Index noise(Index seed, Index position) {
  ulong bits = ((ulong)position + ((ulong)seed << 56)) * 0x9e3779b97f4a7c15UL + (ulong)seed;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
  return (Index)(bits ^ bits >> 31);
}

// Integers are -2, -1, 1 or 2: never 0, so that every product counts.
FUNCTION Real drawn_part(int kind, int type, Index bits) {
  if (kind == INTEGERS) return (Real)((1 + (int)(bits & 1)) * (1 - (int)(bits & 2)));
  if (type == I8 || type == I32) return (Real)(int)(bits >> 56);
  return (Real)bits * REAL(1.0842021724855044e-19);  // 2^-63
}

// Integer systems are D + N, where no row of N that holds anything has a column that does. Then N N is 0, and
// the inverse of every diagonal block is small and exact, whichever way it is worked out.
FUNCTION Number system_element(const Data* data, Number z, Index row, Index column) {
  if (data->kind == UNIFORM) {
    const Real diagonal = row != column ? 0 : z.re < 0 ? -1 : 1;
    return number(diagonal + data->scale * z.re, data->scale * z.im);
  }
  if (row == column) return z.im > 0 ? number(0, z.re) : number(z.re, 0);
  return noise(data->seed + 64, row) < 0 && noise(data->seed + 64, column) >= 0 ? z : number(0, 0);
}

FUNCTION Number drawn(const Data* data, int type, Index position, Index row, Index column) {
  Number z = number(data->scale, data->scale);
  if (data->kind != CONSTANT) {
    z.re = drawn_part(data->kind, type, noise(data->seed, position));
    z.im = parts_of(type) == 2 ? drawn_part(data->kind, type, noise(data->seed + 32, position)) : 0;
    if (data->scale != 0) z = system_element(data, z, row, column);
  }
  return rounded(type, z);
}
