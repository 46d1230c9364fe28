// Moves memory as fast as the device can: reads `from`, and where `copies` is set writes it to `to`.
// Constants: THREADS, and RUN (the words that a thread takes).
#include "portable/dialect.h"

KERNEL(THREADS) ceiling_stream(MATRIX(from), MATRIX(to), Index copies) {
  await_previous_kernel();
  const Index first = block_index() * THREADS * RUN + thread_index();
  GLOBAL const Index* __restrict__ source = matrix_at(const Index, from, 0) + first;
  GLOBAL Index* __restrict__ target = matrix_at(Index, to, 0) + first;
  if (copies) {
    for (int i = 0; i < RUN; ++i) target[i * THREADS] = source[i * THREADS];
    return;
  }
  Index sum = 0;
  for (int i = 0; i < RUN; ++i) sum ^= source[i * THREADS];
  if (sum == 1) *target = sum;  // never, but the compiler cannot know
}
