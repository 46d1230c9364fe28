// Element types and their arithmetic. From IN_TYPE and OUT_TYPE (by default the same) it defines:
//   In, Out   what memory holds         Value   what sums are kept in         Real   Value's real part
#include "portable/dialect.h"

#define TYPE_F16 1
#define TYPE_BF16 2
#define TYPE_TF32 3
#define TYPE_F32 4
#define TYPE_F64 5
#define TYPE_C32 6
#define TYPE_C64 7
#define TYPE_I8 8
#define TYPE_E4M3 9
#define TYPE_I32 10

#ifndef OUT_TYPE
#define OUT_TYPE IN_TYPE
#endif
#define IS_COMPLEX (IN_TYPE == TYPE_C32 || IN_TYPE == TYPE_C64)
#define IS_DOUBLE (IN_TYPE == TYPE_F64 || IN_TYPE == TYPE_C64)
#define IS_INTEGER (IN_TYPE == TYPE_I8 || IN_TYPE == TYPE_I32)

#if IS_INTEGER
typedef int Real;
#elif IS_DOUBLE
typedef double Real;
#else
typedef float Real;
#endif

#if IN_TYPE == TYPE_C32
typedef float2 Value;
#elif IN_TYPE == TYPE_C64
typedef double2 Value;
#else
typedef Real Value;
#endif

#if IS_COMPLEX
FUNCTION Value make_value(Real re, Real im) {
  Value v;
  v.x = re;
  v.y = im;
  return v;
}
FUNCTION Real real_part(Value v) { return v.x; }
FUNCTION Value conjugate(Value v) { return make_value(v.x, -v.y); }
FUNCTION Value negate(Value v) { return make_value(-v.x, -v.y); }
FUNCTION bool is_zero(Value v) { return v.x == 0 && v.y == 0; }
FUNCTION Value add(Value a, Value b) { return make_value(a.x + b.x, a.y + b.y); }
FUNCTION Value multiply_add(Value a, Value b, Value c) {
  return make_value(fma(-a.y, b.y, fma(a.x, b.x, c.x)), fma(a.y, b.x, fma(a.x, b.y, c.y)));
}
// A real factor scales each part alone, so that 1 times (Inf, 0) is not NaN.
FUNCTION Value scaled(Value factor, Value v) {
  if (factor.y == 0) return make_value(factor.x * v.x, factor.x * v.y);
  return multiply_add(factor, v, make_value(0, 0));
}
#else
FUNCTION Value make_value(Real re, Real im) { return re; }
FUNCTION Real real_part(Value v) { return v; }
FUNCTION Value conjugate(Value v) { return v; }
FUNCTION Value negate(Value v) { return -v; }
FUNCTION bool is_zero(Value v) { return v == 0; }
FUNCTION Value add(Value a, Value b) { return a + b; }
FUNCTION Value scaled(Value factor, Value v) { return factor * v; }
#if IS_INTEGER
FUNCTION Value multiply_add(Value a, Value b, Value c) { return a * b + c; }
#else
FUNCTION Value multiply_add(Value a, Value b, Value c) { return fma(a, b, c); }
#endif
#endif

#define ZERO make_value(0, 0)
#define ONE make_value(1, 0)

FUNCTION Value read_scalar(GLOBAL const char* address, int flags) {
  const int conjugated = 1, real = 2, nonzero = 4;
  const Value v = flags & real ? make_value(*(GLOBAL const Real*)address, 0) : *(GLOBAL const Value*)address;
  if (flags & nonzero && !is_zero(v)) return ONE;
  return flags & conjugated ? conjugate(v) : v;
}

#ifdef __OPENCL_VERSION__
FUNCTION float from_f16(ushort bits) { return vload_half(0, (const half*)&bits); }
FUNCTION ushort to_f16(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}
#else
FUNCTION float from_f16(ushort bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
FUNCTION ushort to_f16(float value) {
  ushort bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#endif
FUNCTION ushort to_bf16(float value) {
#if defined(__OPENCL_VERSION__) || __CUDA_ARCH__ < 800
  const uint bits = as_uint(value);
  return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#else
  ushort bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#endif
}
FUNCTION float from_bf16(ushort bits) { return as_float((uint)bits << 16); }

// Moved into an f16's fields, the value is 2^8 too small, subnormals included.
FUNCTION float from_e4m3(uchar bits) {
  if ((bits & 0x7f) == 0x7f) return as_float(0x7fc00000u);
  return 256.0f * from_f16((bits & 0x80) << 8 | (bits & 0x7f) << 7);
}

#if IN_TYPE == TYPE_F16
typedef ushort In;
#define from_in from_f16
#elif IN_TYPE == TYPE_BF16
typedef ushort In;
#define from_in from_bf16
#elif IN_TYPE == TYPE_E4M3
typedef uchar In;
#define from_in from_e4m3
#elif IN_TYPE == TYPE_I8
typedef signed char In;
#define from_in(x) ((Value)(x))
#else
typedef Value In;
#define from_in(x) (x)
#endif

#if OUT_TYPE == TYPE_F16
typedef ushort Out;
#define from_out from_f16
#define to_out to_f16
#elif OUT_TYPE == TYPE_BF16
typedef ushort Out;
#define from_out from_bf16
#define to_out to_bf16
#else
typedef Value Out;
#define from_out(x) (x)
#define to_out(x) (x)
#endif
