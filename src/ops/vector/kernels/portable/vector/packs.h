// Reading a matrix once, at the speed of memory. A Pack is WIDTH elements of a column, loaded as one.
#include "portable/vector/vectors.h"

#if WIDTH == 1
typedef Value Packed;
#elif IS_DOUBLE
typedef double2 Packed;
#else
typedef float4 Packed;
#endif

typedef union {
  Packed whole;
  Value at[WIDTH];
} Pack;

// Zeros where it does not exist.
FUNCTION Pack load_pack(GLOBAL const Value* from, bool exists) {
  Pack pack;
  UNROLL for (int i = 0; i < WIDTH; ++i) pack.at[i] = ZERO;
  if (exists) pack.whole = *(GLOBAL const Packed*)from;
  return pack;
}

// The same, where the cache should give these lines up first, and so keep the vectors.
FUNCTION Pack load_once(GLOBAL const Value* from, bool exists) {
#ifdef __OPENCL_VERSION__
  return load_pack(from, exists);
#else
  Pack pack = load_pack(from, false);
  if (exists) pack.whole = __ldcs((const Packed*)from);
  return pack;
#endif
}
