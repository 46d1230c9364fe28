// Two-sided Jacobi for small square matrices, each in shared memory with a team of threads.
// Constants: HERMITIAN, VECTORS, THREADS, TEAM, EVEN (the largest order, rounded up), and ORDER if it is
// fixed.
//
// A round pairs off all columns, and rotates each pair's 2 x 2 block to diagonal form. A sweep of rounds
// meets every pair. Both sides' vectors are products of rotations, so they are orthonormal at any rank. A
// matrix that has converged is left as it is, so its neighbours in the block do not change its result.
#include "portable/spectral/rotations.h"

#define MATRICES (THREADS / TEAM)
#define SQUARES (!VECTORS ? 1 : HERMITIAN ? 2 : 3)
#define LD (EVEN + 1)
#define PITCH JACOBI_PITCH(EVEN, SQUARES)
#define MOST_SWEEPS 60  // graded and singular matrices of order 64 take about 20

#ifdef __OPENCL_VERSION__
#define raise_to atomic_max
#else
#define raise_to atomicMax
#endif

typedef struct {
  Value all[JACOBI_SHARED_ELEMENTS(EVEN, SQUARES, MATRICES, THREADS)];
} Memory;

// The parts of one matrix's memory. After the last sweep, the values and their order replace the rotations.
#define RIGHT(matrix) ((matrix) + EVEN * LD)
#define LEFT(matrix) ((matrix) + 2 * EVEN * LD)
#define ROTATIONS(matrix) ((LOCAL Block*)((matrix) + SQUARES * EVEN * LD))
#define FOUND(matrix) ((LOCAL Real*)ROTATIONS(matrix))
#define RANKED(matrix) ((LOCAL int*)(FOUND(matrix) + EVEN))

#define FOR_TEAM(index, count) for (int index = thread_index() % TEAM; index < (count); index += TEAM)
// Neighbouring threads take neighbouring elements of the block's matrices, whichever team those belong to.
#define FOR_BLOCK(index, count) for (int index = thread_index(); index < (count); index += THREADS)

typedef struct {
  int first, second;
} Pair;

// A round robin: the last column stays, and the others move round it.
FUNCTION Pair pair_of(int index, int round, int pairs) {
  const int ring = 2 * pairs - 1, ahead = round + index, behind = round - index;
  const Pair pair = {ahead < ring ? ahead : ahead - ring, index == 0   ? ring
                                                          : behind < 0 ? behind + ring
                                                                       : behind};
  return pair;
}

FUNCTION Block block_at(LOCAL const Value* matrix, Pair rows, Pair columns) {
  return make_block(matrix[rows.first + columns.first * LD], matrix[rows.first + columns.second * LD],
                    matrix[rows.second + columns.first * LD], matrix[rows.second + columns.second * LD]);
}

FUNCTION void set_block(LOCAL Value* matrix, Pair rows, Pair columns, Block m) {
  matrix[rows.first + columns.first * LD] = m.a;
  matrix[rows.first + columns.second * LD] = m.b;
  matrix[rows.second + columns.first * LD] = m.c;
  matrix[rows.second + columns.second * LD] = m.d;
}

// Also rotates the pairs' own blocks. Returns whether any of this thread's needed it.
FUNCTION bool find_rotations(LOCAL Value* matrix, int round, int pairs) {
  bool is_active = false;
  FOR_TEAM(k, pairs) {
    const Pair pair = pair_of(k, round, pairs);
    Block m = block_at(matrix, pair, pair), left = IDENTITY, right = IDENTITY;
    if (!is_diagonal(m)) {
      is_active = true;
      set_block(matrix, pair, pair, diagonalized(m, &left, &right));
    }
    ROTATIONS(matrix)[k] = right;
    if (!HERMITIAN) ROTATIONS(matrix)[pairs + k] = left;
  }
  return is_active;
}

FUNCTION void rotate(LOCAL Value* matrix, int round, int pairs) {
  LOCAL const Block* lefts = ROTATIONS(matrix) + (HERMITIAN ? 0 : pairs);
  FOR_TEAM(index, pairs * pairs) {
    const int k = index % pairs, l = index / pairs;
    const Pair rows = pair_of(k, round, pairs), columns = pair_of(l, round, pairs);
    const Block right = ROTATIONS(matrix)[l];
    if (k != l) {
      set_block(matrix, rows, columns,
                block_product(adjoint(lefts[k]), block_product(block_at(matrix, rows, columns), right)));
    }
    if (VECTORS)
      set_block(RIGHT(matrix), rows, columns, block_product(block_at(RIGHT(matrix), rows, columns), right));
    if (VECTORS && !HERMITIAN)
      set_block(LEFT(matrix), rows, columns, block_product(block_at(LEFT(matrix), rows, columns), lefts[l]));
  }
}

// Scales the matrix, pads an odd order with zeros, and starts the vectors. Returns its largest element.
FUNCTION Real prepare(LOCAL Value* matrix, LOCAL Real* peaks, int n, int even) {
  Real peak = 0;
  FOR_TEAM(i, n * n) peak = peak_with(peak, matrix[i % max(n, 1) + i / max(n, 1) * LD]);
  peaks[thread_index()] = peak;
  sync_block();
  for (int i = 0; i < TEAM; ++i) peak = fmax(peak, peaks[thread_index() / TEAM * TEAM + i]);
  FOR_TEAM(i, even * even) {
    const int row = i % even, column = i / even, at = row + column * LD;
    matrix[at] = row < n && column < n ? normalized(matrix[at], peak) : ZERO;
    for (int square = 1; square < SQUARES; ++square)
      matrix[at + square * EVEN * LD] = row == column ? ONE : ZERO;
  }
  return peak;
}

// Returns whether this thread's pairs converged.
FUNCTION bool iterate(LOCAL Value* matrix, LOCAL int* last_active, int pairs) {
  bool is_active = false;
  for (int sweep = 0; sweep < MOST_SWEEPS; ++sweep) {
    is_active = false;
    for (int round = 0; round < 2 * pairs - 1; ++round) {
      sync_block();
      is_active |= find_rotations(matrix, round, pairs);
      sync_block();
      rotate(matrix, round, pairs);
    }
    if (is_active) raise_to(last_active, sweep);
    sync_block();
    if (*last_active != sweep) break;
  }
  return !is_active;
}

// Leaves the values in FOUND, with their columns in RANKED. A singular value's phase goes into its left
// vector.
FUNCTION void rank_values(LOCAL Value* matrix, int n, Real peak) {
  FOR_TEAM(j, n) FOUND(matrix)[j] = HERMITIAN ? real_part(matrix[j + j * LD]) : -modulus(matrix[j + j * LD]);
  sync_block();
  FOR_TEAM(j, n) {
    int rank = 0;
    for (int i = 0; i < n; ++i) rank += precedes(FOUND(matrix)[i], i, FOUND(matrix)[j], j);
    RANKED(matrix)[rank] = j;
    const Value phase = phase_of(matrix[j + j * LD]);
    for (int i = 0; VECTORS && !HERMITIAN && i < n; ++i)
      LEFT(matrix)[i + j * LD] = multiply(LEFT(matrix)[i + j * LD], phase);
  }
  sync_block();
  FOR_TEAM(j, n) FOUND(matrix)[j] = restored(HERMITIAN ? FOUND(matrix)[j] : -FOUND(matrix)[j], peak);
}

FUNCTION Value vector_element(LOCAL const Value* matrix, LOCAL const Value* vectors, int row, int rank) {
  const Real value = FOUND(matrix)[0];
  return value != value ? make_value(value, value) : vectors[row + RANKED(matrix)[rank] * LD];
}

KERNEL(THREADS) jacobi(JACOBI_PARAMETERS) {
  LARGE_SHARED(Memory, memory);
  LOCAL Real* peaks = (LOCAL Real*)memory.all;
  LOCAL int* last_active = (LOCAL int*)(memory.all + THREADS);
  LOCAL Value* first_matrix = memory.all + THREADS + 1;
#ifdef ORDER
  const int n = ORDER;
#else
  const int n = (int)order;
#endif
  const int pairs = (n + 1) / 2, team = thread_index() / TEAM;
  const Index first = block_index() * MATRICES;
  const int matrices = batch - first < MATRICES ? (int)(batch - first) : MATRICES;
  await_previous_kernel();

  FOR_BLOCK(i, matrices * n * n) {
    const int row = i % n, column = i / n % n, which = i / (n * n);
    if (HERMITIAN && (by_rows ? row > column : row < column)) continue;
    const Value element = matrix_at(Value, a, first + which)[row + column * ld_of(a)];
    LOCAL Value* matrix = first_matrix + which * PITCH;
    if (HERMITIAN) matrix[column + row * LD] = conjugate(element);
    matrix[row + column * LD] = HERMITIAN && row == column ? make_value(real_part(element), 0) : element;
  }
  if (thread_index() == 0) *last_active = -1;
  sync_block();

  LOCAL Value* mine = first_matrix + team * PITCH;
  const Real peak = prepare(mine, peaks, team < matrices ? n : 0, 2 * pairs);
  const bool has_converged = iterate(mine, last_active, pairs);
  LOCAL int* failures = (LOCAL int*)memory.all;
  failures[thread_index()] = !has_converged || peak == UNBOUNDED;
  rank_values(mine, n, peak);
  sync_block();

  FOR_BLOCK(which, matrices) {
    int failed = 0;
    for (int i = 0; i < TEAM; ++i) failed |= failures[which * TEAM + i];
    *matrix_at(int, info, first + which) = failed;
  }
  FOR_BLOCK(i, matrices * n) {
    LOCAL const Value* matrix = first_matrix + i / n * PITCH;
    matrix_at(Real, values, first + i / n)[i % n * ld_of(values)] = FOUND(matrix)[RANKED(matrix)[i % n]];
  }
  FOR_BLOCK(i, VECTORS ? matrices * n * n : 0) {
    const int row = i % n, column = i / n % n, which = i / (n * n);
    LOCAL const Value* matrix = first_matrix + which * PITCH;
    matrix_at(Value, v, first + which)[row + column * ld_of(v)] =
        !HERMITIAN && by_rows ? conjugate(vector_element(matrix, RIGHT(matrix), column, row))
                              : vector_element(matrix, RIGHT(matrix), row, column);
    if (!HERMITIAN)
      matrix_at(Value, u, first + which)[row + column * ld_of(u)] =
          vector_element(matrix, LEFT(matrix), row, column);
  }
}
