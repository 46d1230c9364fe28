// Values passed between the lanes of a warp, or of a team: an aligned group of LANES lanes, a power of two.
// Also three hints to the compiler, for kernels in which one warp's instructions are the critical path.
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

// A value that is the same in every lane, said so that the compiler knows it. It then branches on the value
// without preparing for divergence, and keeps it in a register in place of working it out again.
FUNCTION uint pinned(uint value) { return __shfl_sync(WHOLE_WARP, value, 0); }

// For a latency-bound loop. Left alone, the compiler rebuilds a shared address from a slow special register.
template <class T>
FUNCTION T* pinned_shared(void* pointer) {
  return static_cast<T*>(__cvta_shared_to_generic(pinned(__cvta_generic_to_shared(pointer))));
}

// `pointer + step`, for a walk through global memory. Left alone, the compiler multiplies out each address of
// an unrolled loop afresh, behind a branch of its own where the access is conditional.
template <class T>
FUNCTION T* stepped(T* pointer, Index step) {
  size_t address = __cvta_generic_to_global(pointer + step);
  asm volatile("" : "+l"(address));
  return static_cast<T*>(__cvta_global_to_generic(address));
}
