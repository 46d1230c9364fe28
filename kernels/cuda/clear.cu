// Zeroes the counters and flags through which the next kernel's blocks signal each other.
#include "portable/dialect.h"

KERNEL(THREADS) clear_signals(MATRIX(signals), Index chunks) {
  await_previous_kernel();
  const Index chunk = block_index() * THREADS + thread_index();
  if (chunk < chunks) matrix_at(uint4, signals, 0)[chunk] = {};
}
