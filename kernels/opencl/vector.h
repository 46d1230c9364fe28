// A CPU's vector register, and how it is loaded from and stored to each element type.
// Constant: LANES, the Reals in a register. Complex values lie in it as they do in memory.
#include "portable/types.h"

#define PARTS (IS_COMPLEX ? 2 : 1)
#define WIDTH (LANES / PARTS)  // Values in a Vector
#define LINE_BYTES 64

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define WIDE(name) JOIN(name, LANES)

#if IS_INTEGER
typedef WIDE(int) Vector;
#elif IS_DOUBLE
typedef WIDE(double) Vector;
#else
typedef WIDE(float) Vector;
#endif
// The caller's memory is aligned to its elements only. This does what vloadn does, and compiles faster.
typedef Vector __attribute__((aligned(sizeof(Real)))) LooseVector;
typedef WIDE(ushort) __attribute__((aligned(2))) LooseShorts;

typedef union {
  Vector whole;
  Value at[WIDTH];
} Lanes;

// Keeps a loop as it is written: for edges, and where more code would only take longer to compile.
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")

// OpenCL's own prefetch does nothing on PoCL. Any address will do: none is dereferenced.
#if defined(__x86_64__) || defined(__aarch64__)
#define fetch_soon(address) __builtin_prefetch((const void*)(size_t)(address), 0, 3)
#define fetch_later(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define fetch_soon(address)
#define fetch_later(address)
#endif

#if IS_COMPLEX
FUNCTION Real part_of(Value v, int part) { return part == 0 ? v.x : v.y; }
FUNCTION Vector conjugates(Vector v) {
  v.odd = -v.odd;
  return v;
}
FUNCTION Vector times_i(Vector v) {
  Vector turned;
  turned.even = -v.odd;
  turned.odd = v.even;
  return turned;
}
FUNCTION Vector product_of(Value factor, Vector v) { return factor.x * v + factor.y * times_i(v); }
// As `scaled`: a real factor scales each part alone.
FUNCTION Vector times(Value factor, Vector v) { return factor.y == 0 ? factor.x * v : product_of(factor, v); }
// The sums of x y, from the sums of x times y's real part and of x times its imaginary part.
FUNCTION Vector join_parts(Vector by_real, Vector by_imaginary, bool conjugate_x, bool conjugate_y) {
  const Vector turned = times_i(by_imaginary);
  const Vector sums = conjugate_x == conjugate_y ? by_real + turned : by_real - turned;
  return conjugate_x ? conjugates(sums) : sums;
}
#else
#define join_parts(by_real, by_imaginary, conjugate_x, conjugate_y) (by_real)
#define part_of(v, part) (v)
#define product_of(factor, v) ((factor) * (v))
FUNCTION Vector times(Value factor, Vector v) { return factor * v; }
#endif

FUNCTION Vector repeated(Value v) {
  Lanes lanes;
  UNROLL for (int i = 0; i < WIDTH; ++i) lanes.at[i] = v;
  return lanes.whole;
}

#define widen_bf16(from) WIDE(as_float)(WIDE(convert_uint)(*(GLOBAL const LooseShorts*)(from)) << 16)
#define widen_f16(from) WIDE(vload_half)(0, (GLOBAL const half*)(from))

FUNCTION Vector load_in(GLOBAL const In* from) {
#if IN_TYPE == TYPE_F16
  return widen_f16(from);
#elif IN_TYPE == TYPE_BF16
  return widen_bf16(from);
#elif IN_TYPE == TYPE_I8
  return WIDE(convert_int)(WIDE(vload)(0, (GLOBAL const char*)from));
#elif IN_TYPE == TYPE_E4M3
  const WIDE(int) bits = WIDE(convert_int)(WIDE(vload)(0, from));
  const WIDE(int) size = bits & 0x7f;
  const Vector normal = WIDE(as_float)((size << 20) + (120 << 23));  // the exponent's bias goes from 7 to 127
  const Vector value = size == 0x7f ? (Vector)NAN : size < 8 ? WIDE(convert_float)(size) * 0x1p-9f : normal;
  return bits == size ? value : -value;
#else
  return *(GLOBAL const LooseVector*)from;
#endif
}

FUNCTION Vector load_out(GLOBAL const Out* from) {
#if OUT_TYPE == TYPE_F16
  return widen_f16(from);
#elif OUT_TYPE == TYPE_BF16
  return widen_bf16(from);
#else
  return *(GLOBAL const LooseVector*)from;
#endif
}

FUNCTION void store_out(GLOBAL Out* to, Vector v) {
#if OUT_TYPE == TYPE_F16
  JOIN(WIDE(vstore_half), _rte)(v, 0, (GLOBAL half*)to);
#elif OUT_TYPE == TYPE_BF16
  const WIDE(uint) bits = WIDE(as_uint)(v);
  const WIDE(uint) rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  *(GLOBAL LooseShorts*)to = WIDE(convert_ushort)(v != v ? (WIDE(uint))0x7fff : rounded);
#else
  *(GLOBAL LooseVector*)to = v;
#endif
}

#define EACH_OF_2(f, size) f(0, size), f(1, size)
#define EACH_OF_4(f, size) EACH_OF_2(f, size), f(2, size), f(3, size)
#define EACH_OF_8(f, size) EACH_OF_4(f, size), f(4, size), f(5, size), f(6, size), f(7, size)
#define EACH_OF_16(f, size)                                                                       \
  EACH_OF_8(f, size), f(8, size), f(9, size), f(10, size), f(11, size), f(12, size), f(13, size), \
      f(14, size), f(15, size)
#define UPPER_SOURCE(lane, size) ((lane) & (size) % LANES ? LANES + (lane) - (size) : (lane))
#define LOWER_SOURCE(lane, size) ((lane) & (size) % LANES ? LANES + (lane) : (lane) + (size) % LANES)

// Cuts a square into blocks `size` lanes wide, and in each two by two of them swaps those off the diagonal.
// Every CPU driver compiles with Clang, and OpenCL's own shuffles come out several times slower.
#define SWAP_BLOCKS(square, size)                                                                     \
  UNROLL for (int i = 0; i < WIDTH; ++i) {                                                            \
    const int distance = (size) / PARTS;                                                              \
    if (distance == 0 || distance >= WIDTH || (i & distance)) continue;                               \
    const Vector upper = square[i], lower = square[i + distance];                                     \
    square[i] = __builtin_shufflevector(upper, lower, WIDE(EACH_OF_)(UPPER_SOURCE, size));            \
    square[i + distance] = __builtin_shufflevector(upper, lower, WIDE(EACH_OF_)(LOWER_SOURCE, size)); \
  }

// Transposes a square of WIDTH Vectors.
FUNCTION void transpose(Vector* square) {
  SWAP_BLOCKS(square, 8)
  SWAP_BLOCKS(square, 4)
  SWAP_BLOCKS(square, 2)
  SWAP_BLOCKS(square, 1)
}
