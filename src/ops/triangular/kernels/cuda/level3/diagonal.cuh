// Substitution with a task's diagonal block, in registers. Eight lanes share a column, each with four rows of
// either half. They take turns: one solves its four rows and shuffles them to the rest, who subtract.
#include "cuda/level3/task.cuh"

constexpr int GROUPS = 8;
constexpr int GROUP_ROWS = TILE_K / GROUPS;
constexpr int COLUMN_SLOTS = THREADS / GROUPS;
constexpr int OWN_COLUMNS = TILE_N / COLUMN_SLOTS;

struct alignas(16) Rows {
  Value at[GROUP_ROWS];
};

// One thread's elements of half a tile.
struct Half {
  Rows columns[OWN_COLUMNS];

  static FUNCTION int group() { return thread_index() % 32 / 4; }
  static FUNCTION int column(int c) {
    return thread_index() / 32 * 4 + thread_index() % 4 + c * COLUMN_SLOTS;
  }

  // Calls visit(element, row in the half in the order of substitution, column).
  template <class Visit>
  FUNCTION void for_each(Visit visit) {
    UNROLL for (int c = 0; c < OWN_COLUMNS; ++c) {
      UNROLL for (int i = 0; i < GROUP_ROWS; ++i)
          visit(columns[c].at[i], group() * GROUP_ROWS + i, column(c));
    }
  }
};

// Between the order of substitution and the stored order, among `size` rows.
FUNCTION int turned(int row, int size) { return BACKWARDS ? size - 1 - row : row; }

FUNCTION Value from_lane(Value v, int lane) {
#if IS_COMPLEX
  return make_value(__shfl_sync(~0u, v.x, lane), __shfl_sync(~0u, v.y, lane));
#else
  return __shfl_sync(~0u, v, lane);
#endif
}

FUNCTION void subtract_multiple(Rows& x, const Rows& stored, Value factor, int first = 0) {
  UNROLL for (int i = first; i < GROUP_ROWS; ++i) x.at[i] =
      multiply_add(negate(a_value(stored.at[i])), factor, x.at[i]);
}

// The block in shared memory, in the order of substitution, and continued beyond the matrix as the identity.
struct Diagonal {
  Rows squares[3][TILE_K]
              [GROUPS + 1];  // by columns: the first half's triangle, the square below, the second's
  Rows reciprocals[HALVES][GROUPS];
  Real scales[HALVES][GROUPS][GROUP_ROWS];

  // Starts copying all that lies below the diagonal.
  FUNCTION void fetch(const Task& task) {
#pragma unroll 2
    for (int at = thread_index(); at < 3 * TILE_K * TILE_K; at += THREADS) {
      const int square = at / (TILE_K * TILE_K), along = at % TILE_K, run = at / TILE_K % TILE_K;
      const int i = TRANS_A ? run : along, j = TRANS_A ? along : run;
      const int row = turned(i + (square > 0) * TILE_K, TILE_M),
                column = turned(j + (square > 1) * TILE_K, TILE_M);
      const bool stored = (square == 1 || i > j) && task.row + max(row, column) < task.order;
      copy_async<sizeof(Value)>(shared_address((Value*)squares[square][j] + i),
                                task.a + a_index(row, task.row + column, task.lda),
                                stored ? sizeof(Value) : 0);
    }
  }

  // Returns whether this thread met a pivot that needs a scale.
  FUNCTION bool invert_pivots(const Task& task, bool unit) {
    if (thread_index() >= TILE_M) return false;
    const int row = turned(thread_index(), TILE_M);
    const bool stored = !unit && task.row + row < task.order;
    const Value pivot = stored ? a_value(task.a[a_index(row, task.row + row, task.lda)]) : ONE;
    ((Value*)reciprocals)[thread_index()] = pivot_reciprocal(pivot);
    ((Real*)scales)[thread_index()] = pivot_scale(pivot);
    return pivot_scale(pivot) != 1;
  }

  // Solves x[HALF], and takes it off the half below.
  template <int HALF, bool SCALED>
  FUNCTION void solve(Half (&x)[HALVES]) const {
    const int group = Half::group();
    const Rows reciprocal = reciprocals[HALF][group];
    Rows own[GROUP_ROWS - 1];
    UNROLL for (int j = 0; j < GROUP_ROWS - 1; ++j) own[j] = squares[2 * HALF][group * GROUP_ROWS + j][group];

    Half rest = x[HALF];
#pragma unroll 2
    for (int turn = 0; turn < GROUPS; ++turn) {
      // Every lane solves its rows as they stand. Only those of the group whose turn it is mean anything.
      Half solved = rest;
      UNROLL for (int j = 0; j < GROUP_ROWS; ++j) {
        const Rows beside = squares[2 * HALF][turn * GROUP_ROWS + j][group];
        const Rows below = squares[1][turn * GROUP_ROWS + j][group];
        UNROLL for (int c = 0; c < OWN_COLUMNS; ++c) {
          Value& y = solved.columns[c].at[j];
          y = times(SCALED ? times_real(y, scales[HALF][group][j]) : y, reciprocal.at[j]);
          if (j < GROUP_ROWS - 1) subtract_multiple(solved.columns[c], own[j], y, j + 1);
          const Value shared = from_lane(y, turn * 4 + thread_index() % 4);
          subtract_multiple(rest.columns[c], beside, shared);
          if (HALF == 0) subtract_multiple(x[1].columns[c], below, shared);
        }
      }
      if (turn == group) x[HALF] = solved;
    }
  }
};
