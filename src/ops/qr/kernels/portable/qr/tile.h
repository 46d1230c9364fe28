// A team of LANES x GROUPS threads holds a tile of TILE_M x TILE_N elements in its registers. Rows are dealt
// out to the lanes in turn, and columns to the groups, so every thread keeps its share of the work as the
// finished rows and columns drop out. A block has TEAMS teams, each with its own task.
// Further constants: RESIDENTS, and UNROLLED, which is 0 on a CPU, where a tile is in memory anyway.
#include "portable/qr/reflector.h"
#include "qr_layout.h"

#define TEAM (LANES * GROUPS)
#define THREADS (TEAM * TEAMS)
#define ROWS (TILE_M / LANES)
#define COLUMNS (TILE_N / GROUPS)

#if UNROLLED
#define EACH UNROLL
#else
#define EACH _Pragma("unroll 1")
#endif

// A thread's tile[q][r] is in column_of(q), and in row own_lane() + r * LANES.
typedef Value Tile[COLUMNS][ROWS];
#define member_index() (thread_index() % TEAM)
#define own_lane() (thread_index() % LANES)
#define own_group() (member_index() / LANES)
#define column_of(q) (own_group() + (q)*GROUPS)

// Hides where a number comes from. The compiler then compares it with a constant for each element, and does
// not keep a register for each one's row or column.
FUNCTION int opaque(int value) {
#ifndef __OPENCL_VERSION__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

// Phase p deals with the reflectors of the columns that the threads hold as tile[p]. They leave earlier
// columns and rows alone, and with p unrolled the compiler drops that work.
#define FOR_COLUMNS(q, phase) EACH for (int q = 0; q < COLUMNS; ++q) if (q >= (phase))
#define FOR_ROWS(r, phase) EACH for (int r = 0; r < ROWS; ++r) if (r >= (phase)*GROUPS / LANES)
// For what is worked out once for each column.
#define FOR_COLUMNS_IN_CHARGE(c, first) \
  _Pragma("unroll 1") for (int c = (first) + member_index(); c < TILE_N; c += TEAM)

// What a team's threads tell each other.
typedef struct __attribute__((aligned(16))) {
  Value partial[TILE_N][QR_PARTIAL_PITCH(LANES, sizeof(Value))];
  Value vector[2][TILE_M];  // two, so that the next can be written while this one is in use
  Value weight[TILE_N];     // the multiple of the vector that each column loses
  Value tau[2];
  // Only for factoring.
  Value pivot_row[TILE_N];
  Value inverse[TILE_N];
  Real beta[TILE_N];
  int exponent[TILE_N];
} Exchange;

#define EXCHANGE_BYTES QR_EXCHANGE_BYTES(TILE_M, TILE_N, LANES, TEAM, sizeof(Value))
typedef union {
  Exchange exchange;
  char bytes[EXCHANGE_BYTES];
} PaddedExchange;
typedef char ExchangeFits[sizeof(PaddedExchange) == EXCHANGE_BYTES ? 1 : -1];

#define team_index() (TEAMS == 1 ? 0 : thread_index() / TEAM)
#define own_exchange(all) (&all[team_index()].exchange)

// A team with no task goes through the last one's steps with no rows, since the whole block meets at
// barriers.
typedef struct {
  Index index;
  bool is_real;
} Task;

FUNCTION Task task_among(Index count) {
  const Index index = block_index() * TEAMS + team_index();
  const Task task = {min(index, count - 1), TEAMS == 1 || index < count};
  return task;
}

// Fills the rest of the tile with zeros.
FUNCTION void load_tile(Tile tile, GLOBAL const Value* matrix, Index ld, int m, int n) {
  FOR_COLUMNS(q, 0) {
    GLOBAL const Value* own = matrix + own_lane() + opaque(column_of(q)) * ld;
    const int rows = opaque(column_of(q) < n ? m - own_lane() : 0);
    FOR_ROWS(r, 0) tile[q][r] = r * LANES < rows ? own[r * LANES] : ZERO;
  }
}

// `most_rows` is a constant that bounds m.
FUNCTION void store_tile(Tile tile, GLOBAL Value* matrix, Index ld, int m, int n, int most_rows) {
  FOR_COLUMNS(q, 0) {
    GLOBAL Value* own = matrix + own_lane() + opaque(column_of(q)) * ld;
    const int rows = opaque(column_of(q) < n ? m - own_lane() : 0);
    FOR_ROWS(r, 0) {
      if (r * LANES < most_rows && r * LANES < rows) own[r * LANES] = tile[q][r];
    }
  }
}

// Leaves this lane's part of each column's product with the vector.
FUNCTION void share_products(LOCAL Exchange* shared, Tile tile, LOCAL const Value* vector, int phase) {
  Value sums[COLUMNS];
  FOR_COLUMNS(q, phase) sums[q] = ZERO;
  FOR_ROWS(r, phase) {
    const Value element = conjugate((vector + own_lane())[r * LANES]);
    FOR_COLUMNS(q, phase) sums[q] = multiply_add(element, tile[q][r], sums[q]);
  }
  FOR_COLUMNS(q, phase)(shared->partial + own_group())[q * GROUPS][own_lane()] = sums[q];
}

FUNCTION Value product_of(LOCAL const Exchange* shared, int column) {
  Value sums[4] = {ZERO, ZERO, ZERO, ZERO};
  EACH for (int lane = 0; lane < LANES; ++lane) {
    sums[lane % 4] =
        lane < 4 ? shared->partial[column][lane] : add(sums[lane % 4], shared->partial[column][lane]);
  }
  return add(add(sums[0], sums[1]), add(sums[2], sums[3]));
}

// Takes its multiple of the vector from each column, from column `first` of the phase on.
FUNCTION void update_tile(LOCAL const Exchange* shared, Tile tile, LOCAL const Value* vector, int phase,
                          int first) {
  Value weights[COLUMNS];
  FOR_COLUMNS(q, phase)
  weights[q] = q > phase || column_of(q) >= first ? (shared->weight + own_group())[q * GROUPS] : ZERO;
  FOR_ROWS(r, phase) {
    const Value element = (vector + own_lane())[r * LANES];
    FOR_COLUMNS(q, phase) tile[q][r] = minus_product(tile[q][r], element, weights[q]);
  }
}
