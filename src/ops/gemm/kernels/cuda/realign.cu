// Copies A, B or both into scratch whose columns start on 16-byte boundaries. A thread makes CHUNKS aligned
// chunks, each from the two aligned chunks of the source that it straddles.
#include "cuda/shift.cuh"
#include "portable/types.h"

constexpr int WIDTH = 16 / sizeof(In);

// At a column's ends, where the aligned chunks would reach outside the operand.
FUNCTION uint4 edge_chunk(const In* from, int count) {
  alignas(16) In elements[WIDTH];
  UNROLL for (int i = 0; i < WIDTH; ++i) elements[i] = i < count ? from[i] : 0;
  return *(const uint4*)elements;
}

struct Copy {
  Index rows, columns, blocks;  // for one matrix of the batch
  MatrixParameter from, to;
};

KERNEL(THREADS)
realign(Index a_blocks, Index a_rows, Index a_columns, Index a_each, MATRIX(a), MATRIX(a_copy), Index b_rows,
        Index b_columns, Index b_each, MATRIX(b), MATRIX(b_copy)) {
  const bool is_a = blockIdx.x < a_blocks;
  const Copy copy =
      is_a ? Copy{a_rows, a_columns, a_each, a, a_copy} : Copy{b_rows, b_columns, b_each, b, b_copy};
  const uint block = is_a ? blockIdx.x : blockIdx.x - a_blocks;
  const uint entry = block / (uint)copy.blocks;
  const uint first = block % (uint)copy.blocks * THREADS * CHUNKS + threadIdx.x;
  const uint column_chunks = (uint)(copy.rows - 1) / WIDTH + 1;
  await_previous_kernel();

  const In* from = matrix_at(const In, copy.from, entry);
  // An aligned chunk may run into the next column where there is no gap before it.
  const bool gapless = copy.from.ld == copy.rows && copy.rows >= 2 * WIDTH;
  struct {
    uint row, column;
    bool inner;
    const In* start;
    uint4 low, high;
  } chunks[CHUNKS];
  UNROLL for (int i = 0; i < CHUNKS; ++i) {
    auto& [row, column, inner, start, low, high] = chunks[i];
    row = (first + i * THREADS) % column_chunks * WIDTH;
    column = (first + i * THREADS) / column_chunks;
    start = from + row + column * copy.from.ld;
    inner = column < copy.columns && (row > 0 || (gapless && column > 0)) &&
            (row + 2 * WIDTH <= copy.rows || (gapless && column + 1 < copy.columns));
    const uint4* aligned = in_global_memory((const uint4*)((ulong)start & ~15ull));
    if (inner) low = aligned[0];
    if (inner) high = aligned[1];
  }
  In* to = matrix_at(In, copy.to, entry);
  UNROLL for (const auto& [row, column, inner, start, low, high] : chunks) {
    if (column >= copy.columns) return;
    *(uint4*)(to + row + column * copy.to.ld) =
        inner ? shifted(low, high, (ulong)start % 16) : edge_chunk(start, copy.rows - row);
  }
}
