// One tile of the matrix, as a block holds it: each warp has 16 rows in its tensor-core sums.
// Constants: TILE, STAGES (0 where the matrix is one tile), BY_ROWS, and VECTOR (the elements in one copy).
#include "cholesky_layout.h"
#include "cuda/f64_atom.cuh"
#include "cuda/ptx/shared.cuh"
#include "cuda/reciprocals.cuh"

constexpr int THREADS = 2 * TILE, ATOMS = TILE / 8;
constexpr int DEPTH = POTRF_SLAB_COLUMNS, SLABS_IN_TILE = TILE / DEPTH;
constexpr int COLUMN_PITCH = POTRF_COLUMN_PITCH(TILE, sizeof(Value));
static_assert(TILE % 16 == 0, "a warp has 16 rows");
static_assert(STAGES == 0 || 2 * STAGES >= SLABS_IN_TILE, "the stages also hold a whole diagonal tile");

// The lower triangle in global memory.
struct Lower {
  Value* first;
  Index ld;

  FUNCTION Value& operator()(Index row, Index column) const {
    return first[BY_ROWS ? column + row * ld : row + column * ld];
  }
  FUNCTION Lower from(Index row, Index column) const { return {&(*this)(row, column), ld}; }
};

struct Slab {
  Value elements[POTRF_SLAB_ELEMENTS(TILE, sizeof(Value), BY_ROWS)];

  FUNCTION static int offset_of(int row, int column) {
    return BY_ROWS ? row * POTRF_ROW_PITCH + column : row + column * COLUMN_PITCH;
  }
  FUNCTION Value& operator()(int row, int column) { return elements[offset_of(row, column)]; }

  // Starts to copy DEPTH columns, with zeros after the first `rows` rows.
  FUNCTION void fetch(const Lower& from, int rows) {
    constexpr int RUN = (BY_ROWS ? DEPTH : TILE) / VECTOR;  // copies along the contiguous dimension
    const int along = threadIdx.x % RUN * VECTOR;
    const Value* source = from.first + along + threadIdx.x / RUN * from.ld;
    UNROLL for (int turn = 0; turn < TILE * DEPTH / VECTOR / THREADS;
                ++turn, source += THREADS / RUN * from.ld) {
      const int across = threadIdx.x / RUN + turn * (THREADS / RUN);
      const int row = BY_ROWS ? across : along, column = BY_ROWS ? along : across;
      const int valid = row >= rows ? 0 : BY_ROWS ? VECTOR : min(rows - row, VECTOR);
      copy_async<VECTOR * sizeof(Value)>(shared_address(&(*this)(row, column)), source,
                                         valid * sizeof(Value));
    }
  }
};

struct Shared {
  Value unsolved[8][COLUMN_PITCH];  // a panel of 8 columns, on its way from the sums to a row a lane
  Value solved[8][COLUMN_PITCH];    // and on its way back
  Value reciprocals[TILE];
  Slab slabs[STAGES > 0 ? 2 * STAGES : 1];
};
static_assert(STAGES == 0 ||
              sizeof(Shared) == POTRF_TILES_SHARED_BYTES(TILE, sizeof(Value), BY_ROWS, STAGES));

// A warp's part of the tile.
struct Strip {
  Sum sums[ATOMS];
  int top = pinned(threadIdx.x / 32 * 16);
  Shared& shared = *pinned_shared<Shared>(dynamic_shared);
};

// Rows past the matrix's end continue it as an identity, and the upper triangle counts as 0.
FUNCTION void load_tile(Strip& strip, const Lower& tile, int rows, bool is_diagonal) {
  for_sum([&](int i, int r, int c) {
    const int row = strip.top + r;
    const int last = row >= rows ? -1 : is_diagonal ? row : TILE;
    const Value* element = &tile(row, c);
    UNROLL for (int atom = 0; atom < ATOMS; ++atom, element = stepped(element, BY_ROWS ? 8 : 8 * tile.ld)) {
      const int column = 8 * atom + c;
      strip.sums[atom].set(i, negate(column <= last ? *element : is_diagonal && row == column ? ONE : ZERO));
    }
  });
}

// Takes `own` times the conjugate transpose of `other` off the tile, over `steps` slabs of their columns.
FUNCTION void subtract_product(Strip& strip, const Lower& own, int rows, const Lower& other, bool is_diagonal,
                               int steps) {
  constexpr int RING = STAGES > 0 ? STAGES : 2;
  const auto fetch = [&](int step) {
    Slab* const stage = strip.shared.slabs + step % RING * 2;
    if (step < steps) stage[0].fetch(own.from(0, step * DEPTH), rows);
    if (step < steps && !is_diagonal) stage[1].fetch(other.from(0, step * DEPTH), TILE);
    commit_copies();
  };
  _Pragma("unroll 1") for (int step = 0; step < RING - 1; ++step) fetch(step);
  _Pragma("unroll 1") for (int step = 0; step < steps; ++step) {
    await_copies<RING - 2>();
    __syncthreads();
    Slab& left = strip.shared.slabs[step % RING * 2];
    Slab& right = (&left)[is_diagonal ? 0 : 1];
    UNROLL for (int k = 0; k < DEPTH; k += 8) {
      const Left rows_of_warp = left_of([&](int r, int c) { return left(strip.top + r, k + c); });
      UNROLL for (int atom = 0; atom < ATOMS; ++atom) {
        const Right columns = right_of([&](int r, int c) { return conjugate(right(8 * atom + c, k + r)); });
        strip.sums[atom] = plus_product(strip.sums[atom], rows_of_warp, columns);
      }
      // Behind the first products, so that the tensor cores work while addresses are computed.
      if (k == 0) fetch(step + RING - 1);
    }
  }
}
