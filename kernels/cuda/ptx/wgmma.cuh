// Hopper's warpgroup multiply: 64 x TILE_COLUMNS sums, 32 bytes of K at a time, both operands in shared
// memory. The host spells out the register list: SUM_REGISTERS is "%3, %4, ...", or with SPLITS_X from "%6",
// and EACH_SUM(X) is X(0), X(1), ...
#include "portable/types.h"

#define QUOTE_EXPANDED(text) #text
#define QUOTE(text) QUOTE_EXPANDED(text)

#if IN_TYPE == TYPE_F16
#define WGMMA_TYPES "k16.f32.f16.f16"
#elif IN_TYPE == TYPE_BF16
#define WGMMA_TYPES "k16.f32.bf16.bf16"
#elif IN_TYPE == TYPE_TF32
#define WGMMA_TYPES "k8.f32.tf32.tf32"
#elif IN_TYPE == TYPE_E4M3
#define WGMMA_TYPES "k32.f32.e4m3.e4m3"
#else
#define WGMMA_TYPES "k32.s32.s8.s8"
#endif

// Floating-point operands take a sign, and 16-bit ones may also have K as their strided dimension.
#if IN_TYPE == TYPE_F16 || IN_TYPE == TYPE_BF16
#define WGMMA_OPTIONS ", 1, 1, " QUOTE(X_K_STRIDED) ", " QUOTE(Y_K_STRIDED)
#elif IS_INTEGER
#define WGMMA_OPTIONS ""
#else
#define WGMMA_OPTIONS ", 1, 1"
#endif

#if IS_INTEGER
#define SUM_OPERAND(i) "+r"(sums[i])
#else
#define SUM_OPERAND(i) "+f"(sums[i])
#endif

// Element 4 j + 2 h + e of a thread's sums is row 16 warp + 8 h + lane / 4, column 8 j + 2 (lane % 4) + e.
typedef Value BlockSums[TILE_COLUMNS / 2];

// A tile of 128-byte lines, swizzled in groups of eight. `panel_bytes` leads to the next 64 rows or columns
// of a tile whose K is strided.
FUNCTION ulong describe_tile(uint address, uint panel_bytes) {
  const ulong swizzle_128 = 1ull << 62, group_bytes = 1024;
  return swizzle_128 | group_bytes >> 4 << 32 | panel_bytes >> 4 << 16 | (address & 0x3ffff) >> 4;
}
FUNCTION ulong advance_tile(ulong tile, uint bytes) { return tile + (bytes >> 4); }

// sums = x y, plus the old sums if `accumulate`. Asynchronous: see wgmma_await.
FUNCTION void wgmma(BlockSums& sums, ulong x, ulong y, int accumulate) {
  // The inputs are listed as outputs so that their numbers do not depend on the width.
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %2, 0;\n"
      "wgmma.mma_async.sync.aligned.m64n" QUOTE(TILE_COLUMNS) WGMMA_TYPES " {" SUM_REGISTERS
                                                                          "}, %0, %1, p" WGMMA_OPTIONS "; }"
      : "+l"(x), "+l"(y), "+r"(accumulate), EACH_SUM(SUM_OPERAND));
}

#if SPLITS_X
// The same with x in registers, which a warp holds as for mma.sync.
FUNCTION void wgmma(BlockSums& sums, uint (&x)[4], ulong y, int accumulate) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %5, 0;\n"
      "wgmma.mma_async.sync.aligned.m64n" QUOTE(TILE_COLUMNS) WGMMA_TYPES
      " {" SUM_REGISTERS "}, {%0, %1, %2, %3}, %4, p, 1, 1, 0; }"
      : "+r"(x[0]), "+r"(x[1]), "+r"(x[2]), "+r"(x[3]), "+l"(y), "+r"(accumulate), EACH_SUM(SUM_OPERAND));
}
#endif

FUNCTION void wgmma_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
FUNCTION void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int STILL_PENDING>
FUNCTION void wgmma_await() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(STILL_PENDING) : "memory");
}

// Keeps the compiler from moving uses of the sums across this point.
FUNCTION void pin(BlockSums& sums) { asm volatile("" : EACH_SUM(SUM_OPERAND)::"memory"); }
