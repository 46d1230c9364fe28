// The two ways in which X reaches wgmma.
#include "cuda/hopper/layout.cuh"
#include "cuda/split.cuh"

#if SPLITS_X

// One row block of a stage's X, which is split on its way from shared memory into registers.
class RowBlock {
 public:
  FUNCTION RowBlock(const Stage& stage, int block, Extremes& seen) {
    const int lane = threadIdx.x % 32, row = block * 64 + threadIdx.x / 32 % 4 * 16 + lane / 4;
    UNROLL for (int half = 0; half < 2; ++half) {
      float4 x = *(const float4*)(dynamic_shared + stage.index * STAGE_BYTES +
                                  (row + 8 * half) * XTile::LINE + lane % 4 * 16);
      seen.include(x.x), seen.include(x.y), seen.include(x.z), seen.include(x.w);
      UNROLL for (auto& part : parts_) {
        part[half] = take_parts(x.x, x.y);
        part[2 + half] = take_parts(x.z, x.w);
      }
    }
    // They must be complete before `wgmma_begin`.
    UNROLL for (auto& part : parts_) asm volatile("" : "+r"(part[0]), "+r"(part[1]), "+r"(part[2]),
                                                  "+r"(part[3]));
  }
  FUNCTION auto& quarter(int i) { return parts_[i]; }

 private:
  uint parts_[3][4];
};

#else

// One row block of a stage's X, which wgmma reads in shared memory.
class RowBlock {
 public:
  FUNCTION RowBlock(const Stage& stage, int block, Extremes&)
      : tile_(describe_tile(stage.x_tile() + block * BLOCK_BYTES, BLOCK_BYTES)) {}
  FUNCTION ulong quarter(int i) const { return advance_tile(tile_, i * quarter_bytes(X_K_STRIDED)); }

 private:
  ulong tile_;
};

#endif
