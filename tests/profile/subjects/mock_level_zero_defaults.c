// The loader wants every table of a driver. Those that the mock does not fill stay empty.
#define TW_FUNCTION(name) \
  __attribute__((weak, visibility("default"))) int name(void) { return 0; }
#include "level_zero_tables.inc"
