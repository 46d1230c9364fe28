// One warp's copy of a small matrix in shared memory. It moves in 16-byte chunks however it is aligned.
#include "cuda/ptx/shared.cuh"
#include "cuda/warp.cuh"
#include "tiny_mma_layout.h"

// With BY_COLUMN, every column is whole aligned chunks, and the copy is padded against bank conflicts.
// Otherwise the matrix is one run with no gaps, and the copy is as misaligned as the original.
template <class Element, int ROWS, int COLUMNS, bool BY_COLUMN>
class Staged {
  static constexpr int CHUNK = 16 / sizeof(Element), COUNT = ROWS * COLUMNS;

 public:
  static constexpr int PITCH = TINY_MMA_PITCH(ROWS, (int)sizeof(Element), BY_COLUMN);
  static constexpr int BYTES = TINY_MMA_BYTES(ROWS, COLUMNS, (int)sizeof(Element), BY_COLUMN);

  FUNCTION Staged(char* room, const Element* original, Index ld)
      : original_(const_cast<Element*>(original)),
        ld_(ld),
        copy_((Element*)(room + (BY_COLUMN ? 0 : (uint)(size_t)original % 16))) {}

  FUNCTION Element& at(int row, int column) const { return copy_[row + column * PITCH]; }

  FUNCTION void start_fetch() const {
    for_pieces([](Element* copy, const Element* original) { copy_async<16>(shared_address(copy), original); },
               [](Element* copy, const Element* original) { *copy = *original; });
    commit_copies();
  }

  // Only as far as the L2 cache.
  FUNCTION void start_prefetch() const {
    UNROLL for (int first = 0; first < COUNT; first += 32 * 4 * CHUNK) {
      const int index = first + lane_index() * 4 * CHUNK;
      if (index < COUNT) fetch_ahead(original_ + (BY_COLUMN ? index % ROWS + index / ROWS * ld_ : index));
    }
  }

  FUNCTION void write_back() const {
    for_pieces([](const Element* copy, Element* original) { *(uint4*)original = *(const uint4*)copy; },
               [](const Element* copy, Element* original) { *original = *copy; });
  }

 private:
  template <class OnChunk, class OnElement>
  FUNCTION void for_pieces(OnChunk on_chunk, OnElement on_element) const {
    const int head = BY_COLUMN ? 0 : min(-(uint)(size_t)original_ % 16 / (int)sizeof(Element), COUNT);
    const int chunks = (COUNT - head) / CHUNK;
    UNROLL for (int first = 0; first < COUNT / CHUNK; first += 32) {
      const int chunk = first + lane_index(), index = head + chunk * CHUNK;
      const int row = BY_COLUMN ? index % ROWS : index, column = BY_COLUMN ? index / ROWS : 0;
      if (chunk < chunks) on_chunk(&at(row, column), original_ + row + column * ld_);
    }
    const int leftover = lane_index() < head ? lane_index() : lane_index() + chunks * CHUNK;
    if (!BY_COLUMN && leftover < COUNT) on_element(copy_ + leftover, original_ + leftover);
  }

  Element* original_;
  Index ld_;
  Element* copy_;
};
