#include "portable/dialect.h"

// The 16 bytes that start `skew` bytes into `low`.
FUNCTION uint4 shifted(uint4 low, uint4 high, uint skew) {
  uint words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
  UNROLL for (int i = 0; i < 6; ++i) words[i] = skew & 8 ? words[i + 2] : words[i];
  UNROLL for (int i = 0; i < 5; ++i) words[i] = skew & 4 ? words[i + 1] : words[i];
  UNROLL for (int i = 0; i < 4; ++i) words[i] = __funnelshift_r(words[i], words[i + 1], skew % 4 * 8);
  return {words[0], words[1], words[2], words[3]};
}
