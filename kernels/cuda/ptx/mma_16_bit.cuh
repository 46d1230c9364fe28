// The warp-wide multiply of a 16 x 16 by a 16 x 8 fragment of f16 or bf16, summed in f32.
#include "portable/types.h"

#if IN_TYPE == TYPE_F16
#define MMA_TYPES "f32.f16.f16.f32"
#else
#define MMA_TYPES "f32.bf16.bf16.f32"
#endif

// Lane l holds the pair of K from 2 (l % 4) on, of row or column l / 4. In A, odd words lie 8 rows further
// and the last two 8 further along K; in B, the second word does. Sum 2 h + e is 8 h rows and e columns
// further than row l / 4, column 2 (l % 4).
FUNCTION void mma_16_bit(float (&c)[4], const uint (&a)[4], const uint (&b)[2]) {
  asm("mma.sync.aligned.m16n8k16.row.col." MMA_TYPES
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
