// Nothing but multiply-adds, in CHAINS independent chains of STEPS. Constants: those, THREADS, REAL, and
// VALUE (REAL, or a vector of it).
#include "portable/dialect.h"

KERNEL(THREADS) ceiling_multiply_add(MATRIX(values)) {
  await_previous_kernel();
  GLOBAL VALUE* value = matrix_at(VALUE, values, 0) + block_index() * THREADS + thread_index();
  const VALUE start = *value, factor = start * (REAL)0.01f + (REAL)0.7f,
              addend = start * (REAL)0.01f + (REAL)0.3f;
  VALUE chains[CHAINS];
  UNROLL for (int i = 0; i < CHAINS; ++i) chains[i] = start + (REAL)i;
  for (int done = 0; done < STEPS; done += 8) {
    UNROLL for (int i = 0; i < 8 * CHAINS; ++i) chains[i % CHAINS] = chains[i % CHAINS] * factor + addend;
  }
  UNROLL for (int i = 1; i < CHAINS; ++i) chains[0] += chains[i];
  *value = chains[0] / (REAL)CHAINS;
}
