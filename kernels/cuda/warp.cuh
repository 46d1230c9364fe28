// Values passed between the lanes of a warp, or of a team: an aligned group of LANES lanes, a power of two.
#include "portable/types.h"

constexpr uint WHOLE_WARP = ~0u;

FUNCTION int lane_index() { return threadIdx.x % 32; }

// The value that one lane of this lane's team holds. The whole warp must call it.
template <int LANES = 32>
FUNCTION Value from_lane(Value v, int lane) {
#if IS_COMPLEX
  return make_value(__shfl_sync(WHOLE_WARP, v.x, lane, LANES), __shfl_sync(WHOLE_WARP, v.y, lane, LANES));
#else
  return __shfl_sync(WHOLE_WARP, v, lane, LANES);
#endif
}
