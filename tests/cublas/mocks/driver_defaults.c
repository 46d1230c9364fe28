#include <cuda.h>

/* Under another C name, since the header gives each function its own arguments. */
#define TW_QUOTE(symbol) #symbol
#define TW_IMPORT(symbol)                                                     \
  __attribute__((weak)) int default_##symbol(void) __asm__(TW_QUOTE(symbol)); \
  int default_##symbol(void) { return CUDA_SUCCESS; }

#include "driver_imports.inc"
