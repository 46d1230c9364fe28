// TRSM, TRMM and TRTRI for triangles up to ORDER, by substitution: the base case on GPUs, and many small
// systems. A team of TEAM threads takes one triangle and TEAM columns; a block has TEAMS of them. Each thread
// keeps a column in registers. Shared memory broadcasts the triangle, and turns B so that its loads are
// coalesced. FIXED_OPTIONS holds the options that shape the code, and FIXED_MASK says which those are.
#include "portable/level3/triangle.h"

#define PACK (16 / (int)sizeof(Value))
#define PACKS (ORDER / PACK + 1)  // in a column; the odd one spreads columns over the banks
#define AT_ONCE (TEAM / ORDER)    // contiguous runs of ORDER elements that a team moves together
#define TRIANGLE_LOADS ((ORDER + AT_ONCE - 1) / AT_ONCE)

typedef struct __attribute__((aligned(16))) {
  Value at[PACK];
} Pack;

typedef struct {
  Pack triangle[ORDER][PACKS];  // by columns; for a solve, with reciprocals on the diagonal
  Pack columns[TEAM][PACKS];
  Real scales[ORDER];
} Workspace;

// The cast keeps a bound: without one, Oclgrind takes a column for its first Pack and reports an overrun.
#define cell(matrix, row, column) (*(LOCAL Value(*)[PACKS * PACK])(matrix)[column])[row]

FUNCTION void solve_column(Value* x, LOCAL const Workspace* w) {
  UNROLL for (int j = 0; j < ORDER; ++j) {
    UNROLL for (int first = j / PACK * PACK; first < ORDER; first += PACK) {
      const Pack l = w->triangle[j][first / PACK];
      UNROLL for (int i = first; i < first + PACK; ++i) {
        if (i == j) x[j] = times(times_real(x[j], w->scales[j]), l.at[i - first]);
        if (i > j) x[i] = multiply_add(negate(l.at[i - first]), x[j], x[i]);
      }
    }
  }
}

FUNCTION void multiply_column(Value* x, LOCAL const Workspace* w) {
  UNROLL for (int j = ORDER - 1; j >= 0; --j) {
    const Value given = x[j];
    UNROLL for (int first = j / PACK * PACK; first < ORDER; first += PACK) {
      const Pack l = w->triangle[j][first / PACK];
      UNROLL for (int i = first; i < first + PACK; ++i) {
        if (i == j) x[j] = times(l.at[i - first], given);
        if (i > j) x[i] = multiply_add(l.at[i - first], given, x[i]);
      }
    }
  }
}

// Which element of B a team's member moves at each of ORDER steps.
FUNCTION int moved_row(int member, int step, int flags) {
  return flags & OPTION_B_BY_ROWS ? step : member % ORDER;
}
FUNCTION int moved_column(int member, int step, int flags) {
  return flags & OPTION_B_BY_ROWS ? member : member / ORDER + step * AT_ONCE;
}

KERNEL(TEAM* TEAMS) small_triangle(TRIANGLE_PARAMETERS) {
  SHARED Workspace workspaces[TEAMS];
  const int flags = ((int)options & ~FIXED_MASK) | FIXED_OPTIONS;
  const int member = thread_index() % TEAM;
  LOCAL Workspace* w = &workspaces[thread_index() / TEAM];

  const Index panels = (count + TEAM - 1) / TEAM, task = block_index() * TEAMS + thread_index() / TEAM;
  const bool has_task = task < panels * batch;
  const Index entry = !has_task ? 0 : panels == 1 ? task : task / panels;
  const int rows = has_task ? (int)order : 0;
  const Index first_column = has_task ? (task - entry * panels) * TEAM : 0;
  const int columns = min(count - first_column, (Index)TEAM);

  await_previous_kernel();
  const Value factor = scalar_of(alpha);
  const bool a_by_rows = flags & OPTION_A_BY_ROWS, backwards = flags & OPTION_BACKWARDS;
  const Strided l = normal_triangle(matrix_at(Value, a, entry), ld_of(a), a_by_rows, backwards, order);
  Strided panel =
      normal_columns(matrix_at(Value, b, entry), ld_of(b), flags & OPTION_B_BY_ROWS, backwards, order);
  panel.first = element_of(panel, 0, first_column);

  Value x[ORDER], entries[TRIANGLE_LOADS];
  UNROLL for (int step = 0; step < TRIANGLE_LOADS; ++step) {
    const int along = member % ORDER, run = member / ORDER + step * AT_ONCE;
    entries[step] = triangle_at(l, a_by_rows ? run : along, a_by_rows ? along : run, rows, flags);
  }
  UNROLL for (int step = 0; step < ORDER; ++step) {
    const int row = moved_row(member, step, flags), column = moved_column(member, step, flags);
    if (flags & OPTION_INVERT) {
      x[step] = row == diagonal_row(column, rows, flags) ? ONE : ZERO;
    } else {
      x[step] = row < rows && column < columns ? *element_of(panel, row, column) : ZERO;
    }
  }
  UNROLL for (int step = 0; step < TRIANGLE_LOADS; ++step) {
    const int along = member % ORDER, run = member / ORDER + step * AT_ONCE;
    if (run < ORDER) cell(w->triangle, a_by_rows ? run : along, a_by_rows ? along : run) = entries[step];
  }
  UNROLL for (int step = 0; step < ORDER; ++step) {
    cell(w->columns, moved_row(member, step, flags), moved_column(member, step, flags)) = x[step];
  }
  sync_block();
  if (!(flags & OPTION_MULTIPLY) && member < ORDER) {
    const Value pivot = cell(w->triangle, member, member);
    w->scales[member] = pivot_scale(pivot);
    cell(w->triangle, member, member) = pivot_reciprocal(pivot);
  }
  sync_block();

  UNROLL for (int first = 0; first < ORDER; first += PACK) {
    const Pack pack = w->columns[member][first / PACK];
    UNROLL for (int i = 0; i < PACK; ++i) x[first + i] = scaled(factor, pack.at[i]);
  }
  if (flags & OPTION_MULTIPLY) {
    multiply_column(x, w);
  } else {
    solve_column(x, w);
  }
  UNROLL for (int first = 0; first < ORDER; first += PACK) {
    Pack pack;
    UNROLL for (int i = 0; i < PACK; ++i) pack.at[i] = is_zero(factor) ? ZERO : x[first + i];
    w->columns[member][first / PACK] = pack;
  }
  sync_block();

  UNROLL for (int step = 0; step < ORDER; ++step) {
    const int row = moved_row(member, step, flags), column = moved_column(member, step, flags);
    if (row < rows && column < columns && row >= first_stored_row(column, rows, flags)) {
      *element_of(panel, row, column) = cell(w->columns, row, column);
    }
  }
}
