#include "portable/dialect.h"

// Starts to bring the line at this address as far as the L2 cache.
FUNCTION void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }
