// Copies the lower triangle of a 16-bit D to its upper one. Its columns are aligned to 16 bytes.
//
// A thread turns a square of 8 x 8 in its registers, so that it moves 16 bytes at a time both ways.
#include "gram_layout.h"
#include "portable/dialect.h"

typedef union {
  uint4 whole;
  uint pairs[4];
} Line;

KERNEL(MIRROR_SQUARES* MIRROR_SQUARES) mirror_16_bit(MIRROR_PARAMETERS) {
  const uint tiles = (n + 8 * MIRROR_SQUARES - 1) / (8 * MIRROR_SQUARES), block = block_index();
  // A warp takes 4 x 8 squares.
  const int thread = thread_index(), down = thread % 4 + thread / (4 * MIRROR_SQUARES) * 4;
  const Index top = 8 * ((Index)(block % tiles) * MIRROR_SQUARES + down);
  const Index left = 8 * ((Index)(block / tiles % tiles) * MIRROR_SQUARES + thread / 4 % MIRROR_SQUARES);
  await_previous_kernel();
  if (top < left || top >= n) return;
  GLOBAL const ushort* from = matrix_at(ushort, d, block / (tiles * tiles)) + top + left * ld_of(d);
  GLOBAL ushort* to = matrix_at(ushort, d, block / (tiles * tiles)) + left + top * ld_of(d);

  if (top + 8 > n) {
    ushort held[8][8];
#define FOR_LOWER(i, j) \
  UNROLL for (int i = 0; i < 8; ++i) UNROLL for (int j = 0; j < 8; ++j) if (top + i < n && top + i > left + j)
    FOR_LOWER(i, j) held[i][j] = from[i + j * ld_of(d)];
    FOR_LOWER(i, j) to[j + i * ld_of(d)] = held[i][j];
    return;
  }
  Line columns[8];
  UNROLL for (int j = 0; j < 8; ++j) columns[j].whole = *(GLOBAL const uint4*)(from + j * ld_of(d));
  UNROLL for (int i = 0; i < 8; ++i) {
    Line row;
    UNROLL for (int j = 0; j < 4; ++j) {
      const uint even = columns[2 * j].pairs[i / 2], odd = columns[2 * j + 1].pairs[i / 2];
      row.pairs[j] = i % 2 == 0 ? (even & 0xffff) | odd << 16 : even >> 16 | (odd & 0xffff0000);
      // A square on the diagonal is its own mirror image, and keeps its lower half.
      const uint kept = top != left || 2 * j + 1 < i ? 0 : 2 * j < i ? 0xffff0000 : 0xffffffff;
      row.pairs[j] = (row.pairs[j] & ~kept) | (columns[i].pairs[j] & kept);
    }
    *(GLOBAL uint4*)(to + i * ld_of(d)) = row.whole;
  }
}
