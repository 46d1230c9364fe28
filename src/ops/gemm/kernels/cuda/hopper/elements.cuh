// Which elements of D a thread's sums are, and the bias that goes with them.
#include "cuda/hopper/layout.cuh"

struct Element {
  int row, column;  // of D
};

constexpr FUNCTION Element in_d(int tile_row, int tile_column) {
  return SWAP ? Element{tile_column, tile_row} : Element{tile_row, tile_column};
}

// The first of a warp's 16 rows of the tile, in its first row block.
FUNCTION uint warp_top() { return threadIdx.x / 128 * ROW_BLOCKS * 64 + threadIdx.x / 32 % 4 * 16; }

// Where a thread's first sum belongs, and how far from there its sum number `i` of a row block does.
FUNCTION Element first_element(const Work& work) {
  const int lane = threadIdx.x % 32;
  return in_d(work.row + warp_top() + lane / 4, work.column + lane % 4 * 2);
}
constexpr FUNCTION Element sum_offset(int block, int i) {
  return in_d(block * 64 + i / 2 % 2 * 8, i / 4 * 8 + i % 2);
}

// One predicated instruction. As C++ it becomes a branch, which doubles the kernel's compile time.
FUNCTION Out load_if(bool wanted, const Out* from) {
  uint bits = 0;
  if constexpr (sizeof(Out) == 2) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.u16 %0, [%1]; }"
                 : "+r"(bits)
                 : "l"(from), "r"((int)wanted));
  } else {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.b32 %0, [%1]; }"
                 : "+r"(bits)
                 : "l"(from), "r"((int)wanted));
  }
  return reinterpret_cast<const Out&>(bits);
}

struct alignas(2 * sizeof(Out)) OutPair {
  Out values[2];
};

// The same for two neighbours, of which the first is aligned to their joint size.
FUNCTION OutPair load_pair_if(bool wanted, const Out* from) {
  uint2 bits = {};
  if constexpr (sizeof(Out) == 2) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.b32 %0, [%1]; }"
                 : "+r"(bits.x)
                 : "l"(from), "r"((int)wanted));
  } else {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %3, 0; @p ld.global.v2.b32 {%0, %1}, [%2]; }"
                 : "+r"(bits.x), "+r"(bits.y)
                 : "l"(from), "r"((int)wanted));
  }
  return reinterpret_cast<const OutPair&>(bits);
}

// The bias of a warp's part of a tile, which is loaded while the last multiplies still run.
class Bias {
  static constexpr int COUNT = SWAP ? (TILE_COLUMNS + 31) / 32 : 2 * ROW_BLOCKS;

 public:
  // With SWAP it runs along the tile's columns, and the lanes share the loading.
  FUNCTION void load(const Out* bias, const Work& work, int m) {
    UNROLL for (int i = 0; i < COUNT * HAS_BIAS; ++i) {
      const int row = SWAP ? work.column + 32 * i + threadIdx.x % 32
                           : first_element(work).row + sum_offset(i / 2, i % 2 * 2).row;
      values_[i] = load_if(row < m, bias + row);
    }
  }

  // For one of the two rows of D that a thread has in an octet.
  FUNCTION Value at(int block, int octet, int row) const {
    if constexpr (!HAS_BIAS) return 0;
    if constexpr (!SWAP) return from_out(values_[2 * block + row]);
    return __shfl_sync(~0u, from_out(values_[octet / 4]), octet % 4 * 8 + threadIdx.x % 4 * 2 + row);
  }

 private:
  Out values_[COUNT];
};
