// Real TRSM of a small triangle and many columns, on Hopper's f64 tensor cores. f32 is widened.
// Constants: ATOMS (the order is at most 8 times that), THREADS and STRIPS.
//
// The whole block brings the triangle into shared memory. Then each of its first STRIPS warps holds 16
// columns in registers, and waits for no other. It holds them transposed, 8 rows to an atom, since a solved
// atom then already lies as the next multiply needs its left factor.
#include "cuda/ptx/mma_f64.cuh"
#include "cuda/warp.cuh"
#include "portable/level3/triangle.h"

// Element 2 h + e is row 2 (lane % 4) + e of the atom, in column 8 h + lane / 4 of the strip.
struct Atom {
  double at[4];
};

struct alignas(16) Pair {
  double at[2];
};

// An 8 x 8 square of the triangle, negated. Pair 4 i + t is columns 2 t and 2 t + 1 of its row i.
typedef Pair Square[32];
constexpr int SQUARES = ATOMS * (ATOMS + 1) / 2;

struct Shared {
  Square squares[SQUARES];  // column by column, each from the diagonal down
  Pair scales[4 * ATOMS], reciprocals[4 * ATOMS];
};
static_assert(sizeof(Shared) == STRIPS_SHARED_BYTES(ATOMS));

// A long column of squares and a short one make ATOMS + 1 together, so every turn has work.
FUNCTION void stage_triangle(Shared& shared, Strided l, int order, int options) {
  constexpr int WARPS = THREADS / 32, TURNS = (SQUARES + WARPS - 1) / WARPS;
  static_assert(ATOMS % 2 == 0);
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    const int index = min(turn * WARPS + thread_index() / 32, SQUARES - 1);
    const int longer = index / (ATOMS + 1), place = index % (ATOMS + 1), is_long = place < ATOMS - longer;
    const int j = is_long ? longer : ATOMS - 1 - longer, i = is_long ? j + place : place - 1;
    const int row = 8 * i + lane_index() / 4, column = 8 * j + lane_index() % 4 * 2;
    shared.squares[j * (2 * ATOMS - j - 1) / 2 + i][lane_index()] = {
        -triangle_at(l, row, column, order, options), -triangle_at(l, row, column + 1, order, options)};
  }
  if (const int row = thread_index(); row < 8 * ATOMS) {
    const Value pivot = triangle_at(l, row, row, order, options);
    shared.scales[row / 2].at[row % 2] = pivot_scale(pivot);
    shared.reciprocals[row / 2].at[row % 2] = 1 / (double)(pivot * pivot_scale(pivot));
  }
}

// Four lanes share a column, and take turns: one solves its two rows, and the later ones subtract them.
FUNCTION void substitute(Atom& x, const Square& diagonal, Pair scale, Pair reciprocal) {
  const int own = lane_index() % 4;
  const double inner = diagonal[(2 * own + 1) * 4 + own].at[0];
  UNROLL for (int turn = 0; turn < 4; ++turn) {
    const Pair rows[2] = {diagonal[2 * own * 4 + turn], diagonal[(2 * own + 1) * 4 + turn]};
    UNROLL for (int h = 0; h < 2; ++h) {
      double* const pair = x.at + 2 * h;
      double first = pair[0] * scale.at[0] * reciprocal.at[0];
      double second = fma(inner, first, pair[1]) * scale.at[1] * reciprocal.at[1];
      if (own == turn) pair[0] = first, pair[1] = second;
      if (turn == 3) continue;
      first = __shfl_sync(WHOLE_WARP, first, turn, 4);
      second = __shfl_sync(WHOLE_WARP, second, turn, 4);
      UNROLL for (int e = 0; e < 2; ++e) {
        if (own > turn) pair[e] = fma(rows[e].at[1], second, fma(rows[e].at[0], first, pair[e]));
      }
    }
  }
}

KERNEL(THREADS) strips_solve(TRIANGLE_PARAMETERS) {
  LARGE_SHARED(Shared, shared);
  const uint panels = (count + 16 * STRIPS - 1) / (16 * STRIPS), entry = blockIdx.x / panels;
  const Index first = (Index)(blockIdx.x % panels * STRIPS + thread_index() / 32) * 16;
  const bool has_strip = thread_index() / 32 < STRIPS && first < count,
             backwards = options & OPTION_BACKWARDS;
  const int own_row = lane_index() % 4 * 2, rows = order - own_row;
  const Index own_column = first + lane_index() / 4;
  await_previous_kernel();

  Strided strip =
      normal_columns(matrix_at(Value, b, entry), b.ld, options & OPTION_B_BY_ROWS, backwards, order);
  strip.first = element_of(strip, own_row, own_column);
  const auto exists = [&](int atom, int i) {
    return 8 * atom + i % 2 < rows && own_column + i / 2 * 8 < count;
  };
  Atom x[ATOMS];
  if (has_strip) {
    Strided from = strip;
    UNROLL for (int atom = 0; atom < ATOMS; ++atom, from.first = stepped(from.first, 8 * strip.row_step)) {
      UNROLL for (int i = 0; i < 4; ++i) x[atom].at[i] =
          exists(atom, i) ? *element_of(from, i % 2, i / 2 * 8) : 0;
    }
  }
  stage_triangle(
      shared, normal_triangle(matrix_at(Value, a, entry), a.ld, options & OPTION_A_BY_ROWS, backwards, order),
      order, options);
  const Value factor = scalar_of(alpha);
  __syncthreads();
  if (!has_strip) return;
  UNROLL for (Atom& atom : x) { UNROLL for (double& element : atom.at) element *= factor; }

  // Each update also moves the atoms one place down, so that the loop can stay rolled.
  const int atoms = (order + 7) / 8;
  const Square* column = shared.squares;
  _Pragma("unroll 1") for (int atom = 0; atom < atoms; column += ATOMS - atom++) {
    Atom solved = x[0];
    substitute(solved, column[0], shared.scales[4 * atom + own_row / 2],
               shared.reciprocals[4 * atom + own_row / 2]);
    const double left[4] = {solved.at[0], solved.at[2], solved.at[1], solved.at[3]};
    UNROLL for (int later = 1; later < ATOMS; ++later) {
      if (atom + later >= atoms) break;
      const Pair right = column[later][lane_index()];
      x[later - 1] = x[later];
      mma_f64(x[later - 1].at, left, right.at);
    }
    UNROLL for (int i = 0; i < 4; ++i) {
      if (exists(atom, i))
        *element_of(strip, i % 2, i / 2 * 8) = is_zero(factor) ? ZERO : (Value)solved.at[i];
    }
    strip.first += 8 * strip.row_step;
  }
}
