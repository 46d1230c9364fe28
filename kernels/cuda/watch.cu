// While `tune` records a program, these count what only the GPU can see. The counters are in host memory.
#include "portable/dialect.h"

FUNCTION void count(Index* counter) { *(volatile Index*)counter = *(volatile Index*)counter + 1; }

KERNEL(1) count_replay(MATRIX(counter)) {
  await_previous_kernel();
  count(matrix_at(Index, counter, 0));
}

// As `Triangles` in dropin/common/tally.hpp has them.
enum Form { FULL, LOWER, UPPER, FORMS };

// A guess, from one element for each thread. Elements are `words` long, and a zero has no bit but a sign.
FUNCTION Form form_of(const uint* matrix, Index rows, Index columns, Index ld, int words) {
  const Index row = (thread_index() * 2654435761u) % rows, column = thread_index() * columns / THREADS;
  uint bits = 0;
  for (int i = 0; i < words; ++i) bits |= matrix[(row + column * ld) * words + i] << 1;
  const bool has_lower = __syncthreads_or(bits != 0 && row > column);
  const bool has_upper = __syncthreads_or(bits != 0 && row < column);
  // A very oblong matrix has next to nothing on one side of its diagonal.
  const int zeros = __syncthreads_count(has_lower ? row < column : row > column);
  return has_lower == has_upper || zeros < THREADS / 16 ? FULL : has_lower ? LOWER : UPPER;
}

// There is a counter for each pair of forms.
KERNEL(THREADS)
count_triangles(MATRIX(a), Index a_rows, Index a_columns, MATRIX(b), Index b_rows, Index b_columns,
                Index words, MATRIX(counters)) {
  await_previous_kernel();
  const Form of_a = form_of(matrix_at(const uint, a, 0), a_rows, a_columns, a.ld, words);
  const Form of_b = form_of(matrix_at(const uint, b, 0), b_rows, b_columns, b.ld, words);
  if (thread_index() == 0) count(matrix_at(Index, counters, 0) + of_a * FORMS + of_b);
}
