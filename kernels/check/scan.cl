// Finds a word of memory that differs from a second copy, or from `filler` where there is no copy.
#include "check/matrix.h"

KERNEL(THREADS) check_scan(Index words, MATRIX(memory), MATRIX(copy), Index filler, MATRIX(finding)) {
  await_previous_kernel();
  GLOBAL const Index* got = matrix_at(const Index, memory, 0);
  GLOBAL const Index* expected = matrix_at(const Index, copy, 0);
  const Index first = (block_index() * THREADS + thread_index()) * RUN;
  for (Index word = first; word < first + RUN && word < words; ++word) {
    if (got[word] != (is_present(copy) ? expected[word] : filler))
      matrix_at(Finding, finding, 0)->place = word;
  }
}
