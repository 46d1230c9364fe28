// Comes before each workload's kernels, which serve OpenCL and CUDA alike through
// `kernels/portable/dialect.h`. Constants: REAL, THREADS, and the size's parameters in capitals.

typedef REAL Real;

#define ARRAY(x) MATRIX(x)
#define at(x, index) matrix_at(Real, x, 0)[index]
#define lane_index() (block_index() * THREADS + thread_index())

// Shares the items below `count` among the lanes: in stretches on a CPU, and in turns on a GPU.
#if THREADS == 1
#define FOR_EACH(item, count)                                            \
  for (Index item = (Index)(count)*block_index() / block_count(),        \
             end = (Index)(count) * (block_index() + 1) / block_count(); \
       item < end; ++item)
#else
#define FOR_EACH(item, count) \
  await_previous_kernel();    \
  for (Index item = lane_index(); item < (count); item += block_count() * THREADS)
#endif
