// SYMM and HEMM with a thread for each element: for small orders, where it saves a launch and all scratch.
#include "portable/epilogue.h"
#include "portable/level3/symmetric.h"

KERNEL(THREADS)
symmetric_product(EPILOGUE_PARAMETERS, Index m, Index n, Index batch, MATRIX(a), MATRIX(b), Index options) {
  await_previous_kernel();
  const Index element = block_index() * THREADS + thread_index();
  if (element >= m * n * batch) return;
  const Index row = element % m, column = element / m % n, entry = element / m / n;
  GLOBAL const Value* symmetric = matrix_at(const Value, a, entry);
  GLOBAL const Value* general = matrix_at(const Value, b, entry);

  const bool right = options & OPTION_RIGHT;
  Value sum = ZERO;
  for (Index p = 0; p < (right ? n : m); ++p) {
    sum = multiply_add(symmetric_at(symmetric, ld_of(a), right ? p : row, right ? column : p, options),
                       general[right ? row + p * ld_of(b) : p + column * ld_of(b)], sum);
  }
  const Epilogue epilogue = epilogue_of(entry);
  store_result(&epilogue, sum, row, column);
}
