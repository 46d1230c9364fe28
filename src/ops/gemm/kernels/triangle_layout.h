// The tiles of `step` elements in one strip of a triangle. Both `cuda/tma/scheduler.cuh` and its families
// include this.
#define TILES_IN_STRIP(strip, width, step, order) \
  (((((strip) + 1) * (width) < (order) ? ((strip) + 1) * (width) : (order)) - 1) / (step) + 1)
