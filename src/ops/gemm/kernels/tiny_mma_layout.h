// A matrix's copy in the shared memory of `tiny_mma`. Both the kernel and its family include this.

// An odd number of chunks spreads eight columns over all the banks.
#define TINY_MMA_PITCH(rows, element, by_column) \
  ((by_column) ? ((rows) * (element) / 16 | 1) * 16 / (element) : (rows))
// A run has a chunk to spare, since it may start anywhere in its first.
#define TINY_MMA_BYTES(rows, columns, element, by_column) \
  ((TINY_MMA_PITCH(rows, element, by_column) * (columns) * (element) + ((by_column) ? 15 : 31)) / 16 * 16)
