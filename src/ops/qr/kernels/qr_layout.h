// The parameters and shared memory of the QR kernels. Both the kernels and their families include this.

// GEQRF or ORGQR in place, with k reflectors.
#define QR_PARAMETERS MATRIX(a), MATRIX(tau), Index m, Index n, Index k, Index batch

// ORMQR, where each task takes a strip of `width` columns of B. With `adjoint` it applies Q' and not Q.
#define ORMQR_PARAMETERS \
  MATRIX(a), MATRIX(tau), MATRIX(b), Index m, Index n, Index k, Index batch, Index width, Index adjoint

// The rows of A below its first n lie in `chunks` chunks. `stack` has A's first n rows, then n for each
// chunk, and `chunk_tau` has n elements for each chunk. Only the first k columns of A hold data.
#define TSQR_PARAMETERS \
  MATRIX(a), MATRIX(stack), MATRIX(chunk_tau), Index m, Index n, Index k, Index batch, Index chunks

// Copies k reflectors of length m to `v`, and the reciprocals of their tau to the diagonal of `triangle`.
#define BLOCK_REFLECTOR_PARAMETERS \
  MATRIX(a), MATRIX(tau), MATRIX(v), MATRIX(triangle), Index m, Index k, Index batch

// The elements of a column that a work-group takes at a time, in the kernels that only move data.
#define QR_SEGMENT 1024

// A column's partial sums, padded so that 16-byte loads from neighbouring columns use different banks.
#define QR_PARTIAL_PITCH(lanes, element) ((lanes) * (element) > 16 ? (lanes) + 16 / (element) : (lanes))
// Room for one team's `Exchange`, padded so that the teams of a warp use different banks.
#define QR_EXCHANGE_BYTES(tile_m, tile_n, lanes, team, element)                                             \
  (((element) * ((tile_n) * (QR_PARTIAL_PITCH(lanes, element) + 5) + 2 * (tile_m) + 2) + 127) / 128 * 128 + \
   ((team) < 4 ? 16 : 4 * (team) % 128))
