// The update that follows one panel: C -= L U, on Hopper's f64 tensor cores.
//
// So shallow a product is over before a pipeline would fill, and what counts is the time from the first load
// to the last store. So every load is issued at the start, and a warp has only 16 rows, whose fragments come
// straight from memory. Constants: DEPTH (a multiple of 8, and at least `depth`).
#include "cuda/f64_atom.cuh"
#include "lu_layout.h"

constexpr int THREADS = GETRF_UPDATE_THREADS, BLOCK_ROWS = GETRF_UPDATE_ROWS,
              BLOCK_COLUMNS = GETRF_UPDATE_COLUMNS;
constexpr int ATOMS = BLOCK_COLUMNS / 8, STEPS = DEPTH / 8;
static_assert(DEPTH % 8 == 0 && THREADS % DEPTH == 0 && DEPTH <= GETRF_DEPTH);

// Calls `visit(atom, address, is_inside)` for one element of a fragment in each of COUNT atoms side by side.
template <int COUNT, class T>
FUNCTION void along_row(T* first, Index ld, int columns_left, const auto& visit) {
  UNROLL for (int atom = 0; atom < COUNT; ++atom, first = stepped(first, 8 * ld))
      visit(atom, first, 8 * atom < columns_left);
}

KERNEL(THREADS) getrf_update(GETRF_UPDATE_PARAMETERS) {
  __shared__ Value minus_u[BLOCK_COLUMNS][DEPTH + 4];  // padded, so that a fragment's loads use all banks
  const uint row_blocks = (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
  const uint column_blocks = (columns + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS;
  const uint entry = blockIdx.x / row_blocks / column_blocks;
  const Index top = blockIdx.x % row_blocks * BLOCK_ROWS + threadIdx.x / 32 * 16;
  const Index left = blockIdx.x / row_blocks % column_blocks * BLOCK_COLUMNS;
  const int own_rows = rows - top, own_columns = columns - left;
  await_previous_kernel();

  constexpr int SPAN = THREADS / DEPTH;
  const int u_row = threadIdx.x % DEPTH, u_column = threadIdx.x / DEPTH;
  const Value* upper = matrix_at(const Value, u, entry) + u_row + (left + u_column) * u.ld;
  Value staged[BLOCK_COLUMNS / SPAN];
  UNROLL for (int i = 0; i < BLOCK_COLUMNS / SPAN; ++i, upper = stepped(upper, SPAN * u.ld)) staged[i] =
      u_row < depth && u_column + i * SPAN < own_columns ? *upper : ZERO;

  const Value* const lower = matrix_at(const Value, l, entry) + top;
  Left lefts[STEPS];
  for_left([&](int i, int row, int k) {
    along_row<STEPS>(lower + row + k * l.ld, l.ld, row < own_rows ? depth - k : 0,
                     [&](int step, const Value* element, bool is_inside) {
                       lefts[step].set(i, is_inside ? *element : ZERO);
                     });
  });

  Value* const result = matrix_at(Value, c, entry) + top + left * c.ld;
  Sum sums[ATOMS];
  for_sum([&](int i, int row, int column) {
    along_row<ATOMS>(
        result + row + column * c.ld, c.ld, row < own_rows ? own_columns - column : 0,
        [&](int atom, Value* element, bool is_inside) { sums[atom].set(i, is_inside ? *element : ZERO); });
  });

  UNROLL for (int i = 0; i < BLOCK_COLUMNS / SPAN; ++i) minus_u[u_column + i * SPAN][u_row] =
      negate(staged[i]);
  __syncthreads();
  UNROLL for (int step = 0; step < STEPS; ++step) {
    UNROLL for (int atom = 0; atom < ATOMS; ++atom) {
      const Right right =
          right_of([&](int k, int column) { return minus_u[8 * atom + column][8 * step + k]; });
      sums[atom] = plus_product(sums[atom], lefts[step], right);
    }
  }

  for_sum([&](int i, int row, int column) {
    along_row<ATOMS>(result + row + column * c.ld, c.ld, row < own_rows ? own_columns - column : 0,
                     [&](int atom, Value* element, bool is_inside) {
                       if (is_inside) *element = sums[atom].value(i);
                     });
  });
}
