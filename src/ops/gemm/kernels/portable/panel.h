// Brings an operand from global memory into a block's registers, TILE_K at a time, in packs of PACK elements.
// The THREADS threads must be enough for one contiguous run of a stage.
#include "portable/gemm.h"

typedef struct __attribute__((aligned(PACK * sizeof(In)))) {
  In at[PACK];
} InPack;

#if IS_COMPLEX
#define IN_ZERO ZERO
#else
#define IN_ZERO ((In)0)
#endif

#define LOADS(width) (((width)*TILE_K / PACK + THREADS - 1) / THREADS)

// A tile's rows of op(A), or columns of op(B): `width` of them, of which `count` exist.
typedef struct {
  GLOBAL const In* next;  // this thread's first pack of the next stage
  Index ld;
  int count;
  bool whole;  // all exist, and every pack is aligned
} Panel;

FUNCTION int packs_per_run(int width, bool k_major) { return (k_major ? TILE_K : width) / PACK; }
// Where a thread's `load`-th pack of a stage lies in memory: which contiguous run, and how far along it.
FUNCTION int run_of(int load, int width, bool k_major) {
  return thread_index() / packs_per_run(width, k_major) + load * (THREADS / packs_per_run(width, k_major));
}
FUNCTION int along_run(int width, bool k_major) {
  return thread_index() % packs_per_run(width, k_major) * PACK;
}
FUNCTION bool has_load(int load, int width) {
  return (load + 1) * THREADS <= width * TILE_K / PACK ||
         load * THREADS + thread_index() < width * TILE_K / PACK;
}

FUNCTION Panel make_panel(GLOBAL const In* first, Index ld, Index left, int width, bool k_major) {
  const Panel panel = {first + run_of(0, width, k_major) * ld + along_run(width, k_major), ld,
                       left < width ? (int)left : width,
                       left >= width && ld % PACK == 0 && (size_t)first % sizeof(InPack) == 0};
  return panel;
}

// Reads the panel's next stage, with zeros for what lies beyond its edge or beyond `depth`.
FUNCTION void fetch(InPack* packs, Panel* panel, int depth, int width, bool k_major) {
  const Index step = THREADS / packs_per_run(width, k_major) * panel->ld;
  if (panel->whole && depth >= TILE_K) {
    UNROLL for (int load = 0; load < LOADS(width); ++load) {
      if (has_load(load, width)) packs[load] = *(GLOBAL const InPack*)(panel->next + load * step);
    }
  } else {
    const int run_left = (k_major ? depth : panel->count) - along_run(width, k_major);
    UNROLL for (int load = 0; load < LOADS(width); ++load) {
      const bool exists =
          has_load(load, width) && run_of(load, width, k_major) < (k_major ? panel->count : depth);
      UNROLL for (int i = 0; i < PACK; ++i) {
        packs[load].at[i] = exists && i < run_left ? panel->next[load * step + i] : IN_ZERO;
      }
    }
  }
  panel->next += k_major ? TILE_K : TILE_K * panel->ld;
}
