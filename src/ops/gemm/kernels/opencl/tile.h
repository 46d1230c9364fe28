// The product of a panel and a strip, summed in registers, and the packing of both into private memory.
//
// A panel is TILE_M rows of the left factor: for each step of the sum, VECTORS whole registers.
// A strip is TILE_N columns of the right factor, in the order in which memory has them; its elements are
// broadcast. Past an edge both repeat their last row or column, which raises no floating-point exception that
// the true sums would not.
//
// Constants: VECTORS, TILE_N, MAX_DEPTH, and for PANEL and STRIP, TRANS_... and CONJ_...
#include "opencl/vector.h"

#define TILE_M (VECTORS * WIDTH)
#define LINE_VALUES ((int)(LINE_BYTES / sizeof(In)))
#define STEPS 4          // of the sum, in one turn of the inner loop
#define FETCHED_LINES 2  // in that turn: about what memory can give a core

typedef struct {
  Vector at[TILE_N][VECTORS];
} Tile;

// The spare step keeps panels from starting in the same cache set.
FUNCTION int panel_pitch(int depth) { return (depth + 1) * VECTORS; }
// The Vector that holds a row at step p.
FUNCTION int panel_index(uint row, int p, int depth) {
  return row / TILE_M * panel_pitch(depth) + p * VECTORS + row % TILE_M / WIDTH;
}

#if TRANS_STRIP
#define STRIP_PITCH ((TILE_N + WIDTH - 1) / WIDTH * WIDTH)
#define STRIP_VALUES (MAX_DEPTH * STRIP_PITCH)
#define strip_index(p, j) ((p)*STRIP_PITCH + (j))
#else
#define STRIP_PITCH (MAX_DEPTH + 16)
#define STRIP_VALUES (TILE_N * STRIP_PITCH)
#define strip_index(p, j) ((j)*STRIP_PITCH + (p))
#endif

// Where a panel's row is stored before packing.
FUNCTION Index source_index(Index row, Index p, Index ld) {
  return TRANS_PANEL ? p + row * ld : row + p * ld;
}

// Packs a `rows` by `depth` matrix into panels.
FUNCTION void pack_panels(Vector* panels, GLOBAL const In* from, Index ld, int rows, int depth) {
  const int whole_rows = rows / WIDTH * WIDTH;
  const int whole_depth = TRANS_PANEL ? depth / WIDTH * WIDTH : depth;
#if TRANS_PANEL
  ROLLED for (int row = 0; row < whole_rows; row += WIDTH) {
    Vector* to = panels + panel_index(row, 0, depth);
    ROLLED for (int p = 0; p < whole_depth; p += WIDTH) {
      Vector square[WIDTH];
      UNROLL for (int i = 0; i < WIDTH; ++i) {
        fetch_soon(from + (row + i + WIDTH) * ld + p);
        square[i] = load_in(from + (row + i) * ld + p);
      }
      transpose(square);
      UNROLL for (int i = 0; i < WIDTH; ++i) to[(p + i) * VECTORS] = square[i];
    }
  }
#else
  const int ahead = 2 + 512 / (rows + 32);  // columns: a few dozen cache lines
  ROLLED for (int p = 0; p < depth; ++p) {
    GLOBAL const In* column = from + p * ld;
    Vector* to = panels + p * VECTORS;
    int row = 0;
    ROLLED for (; row + TILE_M <= rows; row += TILE_M, to += panel_pitch(depth)) {
      UNROLL for (int i = 0; i < TILE_M; i += LINE_VALUES) fetch_soon(column + ahead * ld + row + i);
      UNROLL for (int v = 0; v < VECTORS; ++v) to[v] = load_in(column + row + v * WIDTH);
    }
    fetch_soon(column + ahead * ld + rows - 1);
    ROLLED for (; row < whole_rows; row += WIDTH, ++to) to[0] = load_in(column + row);
  }
#endif

  // The last row fills the Vectors that are not whole. Then come the elements that are still missing.
  ROLLED for (int row = whole_rows; row < (rows + TILE_M - 1) / TILE_M * TILE_M; row += WIDTH) {
    Vector* to = panels + panel_index(row, 0, depth);
    ROLLED for (int p = 0; p < depth; ++p) to[p * VECTORS] =
        repeated(from_in(from[source_index(rows - 1, p, ld)]));
  }
  ROLLED for (int row = whole_depth < depth ? 0 : whole_rows; row < max(whole_rows, rows - 1); ++row) {
    Value* to = (Value*)(panels + panel_index(row, 0, depth)) + row % WIDTH;
    ROLLED for (int p = row < whole_rows ? whole_depth : 0; p < depth; ++p) {
      to[p * TILE_M] = from_in(from[source_index(row, p, ld)]);
    }
  }
}

// Packs the first TILE_N columns of a `depth` by `columns` matrix.
FUNCTION void pack_strip(Value* strip, GLOBAL const In* from, Index ld, Index columns, int depth) {
  int done = 0;
#if TRANS_STRIP
  if (columns >= STRIP_PITCH) {
    ROLLED for (; done < depth; ++done) {
      UNROLL for (int j = 0; j < STRIP_PITCH; j += WIDTH) {
        *(Vector*)(strip + strip_index(done, j)) = load_in(from + done * ld + j);
      }
    }
  }
#else
  ROLLED for (; done + WIDTH <= depth; done += WIDTH) {
    UNROLL for (int j = 0; j < TILE_N; ++j) {
      *(Vector*)(strip + strip_index(done, j)) = load_in(from + min((Index)j, columns - 1) * ld + done);
    }
  }
#endif
  ROLLED for (int p = done; p < depth; ++p) {
    UNROLL for (int j = 0; j < TILE_N; ++j) {
      const Index source = min((Index)j, columns - 1);
      strip[strip_index(p, j)] = from_in(from[TRANS_STRIP ? source + p * ld : p + source * ld]);
    }
  }
}

// Starts to fetch one of several shares of the strip that will be packed from `from`.
FUNCTION void fetch_strip(GLOBAL const In* from, Index ld, int depth, int share, int shares) {
  const int steps = (depth + shares * LINE_VALUES - 1) / (shares * LINE_VALUES) * LINE_VALUES;
  const int first = share * steps, last = min(first + steps, depth);
#if TRANS_STRIP
  ROLLED for (int p = first; p < last; ++p) {
    UNROLL for (int j = STRIP_PITCH - 1; j >= 0; j -= LINE_VALUES) fetch_soon(from + p * ld + j);
  }
#else
  ROLLED for (int p = first; p < last; p += LINE_VALUES) {
    UNROLL for (int j = 0; j < TILE_N; ++j) fetch_soon(from + j * ld + p);
  }
#endif
}

// A matrix that is on its way into the cache. It is fetched a few lines at a time between multiply-adds,
// since a burst would stall them.
typedef struct {
  GLOBAL const char* run;  // a stretch that is contiguous
  Index pitch, run_bytes, offset;
  int runs;
} Approaching;

// The matrix that `pack_panels` will get.
FUNCTION Approaching approaching_panels(GLOBAL const In* from, Index ld, int rows, int depth) {
  const Approaching matrix = {(GLOBAL const char*)from, ld * sizeof(In),
                              (TRANS_PANEL ? depth : rows) * sizeof(In), 0, TRANS_PANEL ? rows : depth};
  return matrix;
}

FUNCTION void fetch_more(Approaching* matrix) {
  UNROLL for (int line = 0; line < FETCHED_LINES; ++line)
      fetch_later(matrix->run + matrix->offset + line * LINE_BYTES);
  matrix->offset += FETCHED_LINES * LINE_BYTES;
  if (matrix->offset < matrix->run_bytes) return;
  matrix->run += matrix->pitch;
  matrix->offset = 0;
  --matrix->runs;
}

// A complex strip counts as twice as many real columns, whose sums are put together at the end.
FUNCTION void add_step(Vector sums[TILE_N][PARTS][VECTORS], const Vector* panel, const Value* strip,
                       Index p) {
  UNROLL for (int j = 0; j < TILE_N; ++j) {
    UNROLL for (int part = 0; part < PARTS; ++part) {
      const Vector factor = ((const Real*)strip)[strip_index(p, j) * PARTS + part];
      UNROLL for (int v = 0; v < VECTORS; ++v) sums[j][part][v] += panel[p * VECTORS + v] * factor;
    }
  }
}

FUNCTION void multiply(Tile* product, const Vector* panel, const Value* strip, int depth, Approaching* next) {
  Vector sums[TILE_N][PARTS][VECTORS] = {0};
  Index p = 0;
  ROLLED for (; p + STEPS <= depth && next->runs > 0; p += STEPS) {
    fetch_more(next);
    UNROLL for (int step = 0; step < STEPS; ++step) add_step(sums, panel, strip, p + step);
  }
  ROLLED for (; p + STEPS <= depth; p += STEPS) {
    UNROLL for (int step = 0; step < STEPS; ++step) add_step(sums, panel, strip, p + step);
  }
  ROLLED for (; p < depth; ++p) add_step(sums, panel, strip, p);
  UNROLL for (int j = 0; j < TILE_N; ++j) {
    UNROLL for (int v = 0; v < VECTORS; ++v) product->at[j][v] =
        join_parts(sums[j][0][v], sums[j][PARTS - 1][v], CONJ_PANEL, CONJ_STRIP);
  }
}
