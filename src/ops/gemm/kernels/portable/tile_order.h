// Which TILE_M x TILE_N tile of which output a block computes; `tile_count` in `families/product.hpp` is the
// host's side. Tiles go down bands of BAND rows, so that those in flight share their operands in the cache.
// GEMMT counts only its triangle: blocks with nothing to do would leave the others unevenly spread.
#include "portable/gemm.h"

#define BAND 8u

typedef struct {
  uint output;
  Index row, column;  // GEMMT's last tiles may start beyond the matrix
} TilePlace;

FUNCTION uint triangle_size(uint rows) { return (ulong)rows * (rows + 1) / 2; }

// The row of an element of a triangle that is counted row by row.
FUNCTION uint triangle_row(uint index) {
  const uint row = (uint)sqrt(2.0f * index);  // right, or off by one
  return row - (triangle_size(row) > index) + (triangle_size(row + 1) <= index);
}

FUNCTION TilePlace place_in_rectangle(uint block, Index m, Index n) {
  const uint rows = (uint)(m - 1) / TILE_M + 1, columns = (uint)(n - 1) / TILE_N + 1;
  const uint tile = block % (rows * columns), band = min(BAND, rows);
  const uint first = tile / (band * columns) * band, in_band = tile % (band * columns);
  const uint height = min(band, rows - first);
  const TilePlace place = {block / (rows * columns), (Index)(first + in_band % height) * TILE_M,
                           (Index)(in_band / height) * TILE_N};
  return place;
}

// The triangle is made of squares, each of one or more tiles.
#define SQUARE_SIDE (TILE_M > TILE_N ? TILE_M : TILE_N)
#define SQUARE_TILES (SQUARE_SIDE / TILE_M * (SQUARE_SIDE / TILE_N))

FUNCTION uint tiles_in_triangle(uint n) { return triangle_size((n - 1) / SQUARE_SIDE + 1) * SQUARE_TILES; }

FUNCTION TilePlace place_in_triangle(uint block, Index n) {
  const uint side = SQUARE_SIDE, parts = SQUARE_TILES;
  const uint rows = (uint)(n - 1) / side + 1;
  const uint square = block / parts % triangle_size(rows), part = block % parts;
  const uint first = triangle_row(square) / BAND * BAND, in_band = square - triangle_size(first);
  const uint height = min(BAND, rows - first);
  uint major = first + in_band % height, minor = in_band / height;
  if (minor >= first) {  // in the band's own small triangle
    const uint in_corner = in_band - first * height, row = triangle_row(in_corner);
    major = first + row;
    minor = first + in_corner - triangle_size(row);
  }
  const TilePlace place = {block / parts / triangle_size(rows),
                           (Index)(KEEP_LOWER ? major : minor) * side + part * TILE_M % side,
                           (Index)(KEEP_LOWER ? minor : major) * side + part * TILE_N % side};
  return place;
}

FUNCTION TilePlace place_of_tile(uint tile, Index m, Index n) {
  return KEEP_LOWER + KEEP_UPPER ? place_in_triangle(tile, n) : place_in_rectangle(tile, m, n);
}

FUNCTION TilePlace place_of_block(Index m, Index n) { return place_of_tile(block_index(), m, n); }
