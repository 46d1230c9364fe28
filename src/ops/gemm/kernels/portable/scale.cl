// D = activation(beta C + bias): a product whose K or alpha is 0. One thread an element.
#include "portable/epilogue.h"

KERNEL(THREADS) scale_output(EPILOGUE_PARAMETERS, Index m, Index n, Index batch) {
  await_previous_kernel();
  const Index element = block_index() * THREADS + thread_index();
  if (element >= m * n * batch) return;
  const Index column = element / m;
  const Epilogue epilogue = epilogue_of(column / n);
  store_result(&epilogue, ZERO, element % m, column % n);
}
