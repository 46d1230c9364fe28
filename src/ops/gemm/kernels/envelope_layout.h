// What the kernels of `cuda/envelopes.cu` leave in scratch. Both they and their family include this.

#define ENVELOPE_PARAMETERS \
  Index m, Index n, Index k, MATRIX(a), MATRIX(b), Index tile_m, Index tile_n, MATRIX(envelopes)

// Two ints, and four more for each panel of A and of B.
#define ENVELOPE_BYTES(panels) (8 + 16 * (panels))
// The blocks that share a panel, in `find_envelopes`.
#define ENVELOPE_PARTS 16
