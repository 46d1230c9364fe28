// Zeroes the signals that a chain of tasks starts from.
#include "portable/dialect.h"

KERNEL(THREADS) clear_signals(MATRIX(signals), Index chunks) {
  await_previous_kernel();
  const Index chunk = block_index() * THREADS + thread_index();
  if (chunk < chunks) matrix_at(uint4, signals, 0)[chunk] = {};
}
