// Stream-K: the tiles of a last, partly filled wave are laid end to end along K, and cut into equal
// stretches, one for each block. `families/cuda/stream_k.hpp` is the host's side.
//
// No block waits for another. A warp that finishes part of a tile leaves its sums in scratch and counts
// itself in; the last one to arrive adds them all, in the order of K.
#include "portable/dialect.h"

#if STREAM_K
#define STREAM_K_PARAMETERS \
  , Index whole_tiles, Index cut_tiles, Index stretch, Index k_steps, MATRIX(arrivals), MATRIX(partials)
#define STREAM_K_ARGUMENTS \
  (uint) whole_tiles, (uint)cut_tiles, (uint)stretch, (uint)k_steps, (uint*)arrivals.base, partials.base
#else
#define STREAM_K_PARAMETERS
#define STREAM_K_ARGUMENTS
#endif

// Some of one tile's steps through K.
struct Share {
  uint tile;
  int first_step, steps;
};

// Jobs are the whole tiles, and then the stretches.
struct StreamK {
  uint whole_tiles, cut_tiles, stretch, k_steps;
  uint* arrivals;
  char* partials;

  FUNCTION uint jobs() const { return whole_tiles + (cut_tiles * k_steps - 1) / stretch + 1; }

  // A stretch may run on into a second tile. Where a job has no such part, its `steps` is not positive.
  // Blocks should go through part 0 and then part 1 backwards, or through 1 and then 0 forwards: then most of
  // them are at one of two places in K at any time, and share their operands in the L2 cache.
  FUNCTION Share share(uint job, uint part) const {
    if (job < whole_tiles) return {job, 0, part == 0 ? (int)k_steps : 0};
    const uint begin = (job - whole_tiles) * stretch, end = min(begin + stretch, cut_tiles * k_steps);
    const uint tile = begin / k_steps + part, start = tile * k_steps, from = max(begin, start);
    return {whole_tiles + tile, (int)(from - start), (int)(min(end, start + k_steps) - from)};
  }

  // Returns whether this warp, one of the tile's `warps`, now holds the whole sums.
  template <class Sum, int COUNT>
  FUNCTION bool gather(Sum (&sums)[COUNT], const Share& mine, uint warp, uint warps) const {
    if (mine.steps == k_steps) return true;
    constexpr int WIDTH = 16 / sizeof(Sum);
    const uint tile = mine.tile - whole_tiles, start = tile * k_steps;
    const uint first = start / stretch, last = (start + k_steps - 1) / stretch;
    const uint own = (start + mine.first_step) / stretch;
    uint* const counter = arrivals + tile * warps + warp;
    // The stretch's number and the tile's only ever grow, so their sum names a share.
    const auto slot = [&](uint number) {
      return (uint4*)partials + (ulong)((number + tile) * warps + warp) * (COUNT / WIDTH * 32) +
             threadIdx.x % 32;
    };

    // The first two terms of a sum commute, so either can stay in registers.
    const bool stays = own - first < 2;
    if (!stays || read_counter(counter) != last - first) {
      UNROLL for (int i = 0; i < COUNT / WIDTH; ++i) {
        uint4 chunk;
        UNROLL for (int j = 0; j < WIDTH; ++j) reinterpret_cast<Sum*>(&chunk)[j] = sums[i * WIDTH + j];
        __stcg(slot(own) + i * 32, chunk);
      }
      if (count_in(counter) != last - first) return false;
    }
    __threadfence();
    UNROLL for (int i = 0; i < COUNT; ++i) sums[i] = stays ? sums[i] : (Sum)-0.0;
    _Pragma("unroll 1") for (uint number = first; number <= last; ++number) {
      if (stays && number == own) continue;
      UNROLL for (int i = 0; i < COUNT / WIDTH; ++i) {
        const uint4 chunk = __ldcg(slot(number) + i * 32);
        UNROLL for (int j = 0; j < WIDTH; ++j) sums[i * WIDTH + j] += reinterpret_cast<const Sum*>(&chunk)[j];
      }
    }
    return true;
  }

 private:
  // Both return how many other warps have arrived.
  static FUNCTION uint read_counter(const volatile uint* counter) { return __shfl_sync(~0u, *counter, 0); }
  static FUNCTION uint count_in(uint* counter) {
    __threadfence();
    __syncwarp();
    return __shfl_sync(~0u, threadIdx.x % 32 == 0 ? atomicAdd(counter, 1) : 0, 0);
  }
};
