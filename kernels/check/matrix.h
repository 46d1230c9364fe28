// How the checking kernels read and write matrices. They share no arithmetic or conversion with the kernels
// that they check, and take types at run time, so that one build of each serves every problem.
// Constants: WIDE (Real is double), THREADS, and RUN (the consecutive elements that a thread takes).
// `src/measure/check_kernels.hpp` is the host's side.
#include "portable/dialect.h"

#if WIDE
typedef double Real;
#define REAL(literal) literal
#else
typedef float Real;
#define REAL(literal) literal##f
#endif

typedef struct {
  Real re, im;
} Number;

FUNCTION Number number(Real re, Real im) {
  const Number z = {re, im};
  return z;
}
FUNCTION Number plus(Number a, Number b) { return number(a.re + b.re, a.im + b.im); }
FUNCTION Number times(Number a, Number b) {
  return number(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}
FUNCTION Real size_of(Number z) { return fabs(z.re) + fabs(z.im); }

// A float that the host passed as an integer argument.
#define real_of(bits) ((Real)as_float((uint)(bits)))

enum { F16 = 1, BF16, TF32, F32, F64, C32, C64, I8, E4M3, I32 };

// A matrix's form: which triangle is stored, and what the rest stands for.
enum { LOWER = 1, UPPER = 2, UNIT = 4, SYMMETRIC = 8, HERMITIAN = 16 };

typedef struct {
  GLOBAL char* data;
  Index rows, columns, ld, stride;
  int type, form;
} Matrix;

#define OPERAND(x)                                                                                \
  MATRIX(x), Index x##_rows, Index x##_columns, Index x##_pitch, Index x##_apart, Index x##_type, \
      Index x##_form
#define operand_of(x) \
  { matrix_at(char, x, 0), x##_rows, x##_columns, x##_pitch, x##_apart, (int)x##_type, (int)x##_form }

FUNCTION int parts_of(int type) { return type == C32 || type == C64 ? 2 : 1; }

FUNCTION int bytes_of(int type) {
  if (type == I8 || type == E4M3) return 1;
  if (type == F16 || type == BF16) return 2;
  return (type == F64 || type == C64 ? 8 : 4) * parts_of(type);
}

FUNCTION bool is_stored(int form, Index row, Index column) {
  if (row == column) return !(form & UNIT);
  return !(form & (row < column ? LOWER : UPPER));
}

FUNCTION Index position_of(const Matrix* matrix, Index entry, Index row, Index column) {
  return entry * matrix->stride + column * matrix->ld + row;
}

// The three narrow floating-point types, from their definitions.
FUNCTION int fraction_bits(int type) { return type == F16 ? 10 : type == BF16 ? 7 : 3; }
FUNCTION int least_exponent(int type) { return type == F16 ? -14 : type == BF16 ? -126 : -6; }
FUNCTION int sign_bit(int type) { return type == E4M3 ? 0x80 : 0x8000; }
FUNCTION int past_finite(int type) { return type == F16 ? 0x7c00 : type == BF16 ? 0x7f80 : 0x7f; }

FUNCTION float decode(int type, int bits) {
  const int magnitude = bits & (sign_bit(type) - 1), one = 1 << fraction_bits(type);
  const int binade = magnitude < one ? 0 : (magnitude >> fraction_bits(type)) - 1;
  float value = ldexp((float)(magnitude - binade * one), binade + least_exponent(type) - fraction_bits(type));
  if (magnitude >= past_finite(type))
    value = as_float(magnitude == past_finite(type) && type != E4M3 ? 0x7f800000u : 0x7fc00000u);
  return bits & sign_bit(type) ? -value : value;
}

// To the nearest, and to even on a tie.
FUNCTION int encode(int type, float value) {
  if (value != value) return sign_bit(type) - 1;
  const int exponent = max((int)(as_uint(value) >> 23 & 0xff) - 127, least_exponent(type));
  const int units = (int)rint(ldexp(fabs(value), fraction_bits(type) - exponent));
  const int magnitude = ((exponent - least_exponent(type)) << fraction_bits(type)) + units;
  return min(magnitude, past_finite(type)) | (value < 0 ? sign_bit(type) : 0);
}

// What memory of this type holds once `value` is stored. Integers have a large number in place of NaN.
FUNCTION Real rounded_part(int type, Real value) {
  if (type == F64 || type == C64) return value;
  if (type == I8 || type == I32) return value == value ? rint(value) : (Real)(1 << 30);
  return bytes_of(type) <= 2 ? decode(type, encode(type, (float)value)) : (float)value;
}

FUNCTION Number rounded(int type, Number z) {
  return number(rounded_part(type, z.re), parts_of(type) == 2 ? rounded_part(type, z.im) : 0);
}

FUNCTION Real load_part(int type, GLOBAL const char* data, Index at) {
#if WIDE
  if (type == F64 || type == C64) return ((GLOBAL const double*)data)[at];
#endif
  if (type == I8) return ((GLOBAL const signed char*)data)[at];
  if (type == I32) return ((GLOBAL const int*)data)[at];
  if (bytes_of(type) > 2) return ((GLOBAL const float*)data)[at];
  return decode(type, type == E4M3 ? ((GLOBAL const uchar*)data)[at] : ((GLOBAL const ushort*)data)[at]);
}

FUNCTION void store_part(int type, GLOBAL char* data, Index at, Real value) {
  if (type == F64 || type == C64) {
    ((GLOBAL Real*)data)[at] = value;
  } else if (type == I8) {
    ((GLOBAL signed char*)data)[at] = (signed char)(int)value;
  } else if (type == I32) {
    ((GLOBAL int*)data)[at] = (int)value;
  } else if (type == E4M3) {
    ((GLOBAL uchar*)data)[at] = (uchar)encode(type, (float)value);
  } else if (bytes_of(type) == 2) {
    ((GLOBAL ushort*)data)[at] = (ushort)encode(type, (float)value);
  } else {
    ((GLOBAL float*)data)[at] = (float)value;
  }
}

FUNCTION Number load(const Matrix* matrix, Index position) {
  const int parts = parts_of(matrix->type);
  return number(load_part(matrix->type, matrix->data, position * parts),
                parts == 2 ? load_part(matrix->type, matrix->data, position * 2 + 1) : 0);
}

FUNCTION void store(const Matrix* matrix, Index position, Number z) {
  const int parts = parts_of(matrix->type);
  store_part(matrix->type, matrix->data, position * parts, z.re);
  if (parts == 2) store_part(matrix->type, matrix->data, position * 2 + 1, z.im);
}

// Puts the byte that surrounds the matrix in an element's place. `filler` holds eight of them.
FUNCTION void erase(const Matrix* matrix, Index position, Index filler) {
  const int bytes = bytes_of(matrix->type);
  GLOBAL char* element = matrix->data + position * bytes;
  if (bytes == 1) *element = (char)filler;
  if (bytes == 2) *(GLOBAL ushort*)element = (ushort)filler;
  if (bytes == 4) *(GLOBAL uint*)element = (uint)filler;
  if (bytes >= 8) *(GLOBAL Index*)element = filler;
  if (bytes == 16) *(GLOBAL Index*)(element + 8) = filler;
}

// Walks over this thread's share of the elements from `first` to `end` of a batch of matrices.
typedef struct {
  Index element, end, row, column, entry;
} Cursor;

FUNCTION Cursor cursor_at(Index first, Index end, Index rows, Index columns) {
  const Index element = first + (block_index() * THREADS + thread_index()) * RUN;
  const Index line = element / rows;
  const Cursor at = {element, element + RUN < end ? element + RUN : end, element % rows, line % columns,
                     line / columns};
  return at;
}

FUNCTION void advance(Cursor* at, Index rows, Index columns) {
  ++at->element;
  if (++at->row < rows) return;
  at->row = 0;
  if (++at->column < columns) return;
  at->column = 0;
  ++at->entry;
}

#define FOR_EACH(at, first, last, rows, columns) \
  for (Cursor at = cursor_at(first, last, rows, columns); at.element < at.end; advance(&at, rows, columns))

// Where a kernel reports a fault. Threads race for it, and any one's `place` will do.
typedef struct {
  Index place;
  Number got, expected;
} Finding;
