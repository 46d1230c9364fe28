// The shared memory of `cuda/wide_mma.cu`. Both the kernel and its family include this.

// A, in f64 and padded to whole fragments.
#define WIDE_A_BYTES(m, k) (((m) + 7) / 8 * (((k) + 7) / 8) * 512)
// A warp's 16 columns of results. The pitch keeps those of one store in different banks.
#define WIDE_PITCH(m) (((m) + 7) / 16 * 16 + 8)
#define WIDE_RESULT_BYTES(m, element) (16 * WIDE_PITCH(m) * (element))
