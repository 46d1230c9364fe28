// Barriers for several blocks, which also publish what those have written to global memory.
#include "portable/dialect.h"

FUNCTION void sync_cluster() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive.release; barrier.cluster.wait.acquire;" ::: "memory");
#endif
}

// Counts this block in, and waits for `expected` arrivals in all. Only a cooperative launch makes sure that
// the other blocks are running.
FUNCTION void sync_blocks(uint* arrivals, uint expected) {
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(arrivals) : "memory");
    for (uint seen = 0; seen < expected;)
      asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(arrivals) : "memory");
  }
  __syncthreads();
}
