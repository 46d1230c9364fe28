// The parameters and shared memory of the Cholesky kernels. Both the kernels and their families include this.
//
// Every kernel factors a lower triangle. An upper one is read by rows (BY_ROWS): that view holds the
// conjugate of A, whose factor is the transpose of U, so nothing needs conjugating.

// No positive definite matrix has a pivot up to 0. One of NaN fails only where the caller says so.
#define IS_FAILURE(pivot, nan_fails) ((pivot) <= 0 || ((pivot) != (pivot) && (nan_fails)))
#define NAN_FAILS (!is_zero(scalar_of(reports_nan)))

// A batch of matrices whose order is a constant.
#define POTRF_BATCH_PARAMETERS MATRIX(a), MATRIX(info), SCALAR(reports_nan), Index batch

// The diagonal block of this order that starts at column `first`. `a` points at it.
#define POTRF_BLOCK_PARAMETERS \
  MATRIX(a), MATRIX(info), SCALAR(reports_nan), Index first, Index order, Index by_rows

// `signals` holds a ticket counter, then a count of finished tiles for each row of tiles, all 0 at the start.
#define POTRF_TILES_PARAMETERS \
  MATRIX(a), MATRIX(info), SCALAR(reports_nan), Index order, Index batch, MATRIX(signals)

// A slab is 16 columns of a tile in shared memory. Its padding spreads a fragment's loads over all banks.
#define POTRF_SLAB_COLUMNS 16
#define POTRF_COLUMN_PITCH(tile, element) ((tile) + 32 / (element))
#define POTRF_ROW_PITCH (POTRF_SLAB_COLUMNS + 4)
#define POTRF_SLAB_ELEMENTS(tile, element, by_rows) \
  ((by_rows) ? (tile)*POTRF_ROW_PITCH : POTRF_SLAB_COLUMNS * POTRF_COLUMN_PITCH(tile, element))
// Two panels of 8 columns, the reciprocals of a diagonal, and two slabs for each stage.
#define POTRF_TILES_SHARED_BYTES(tile, element, by_rows, stages)  \
  ((element) * (16 * POTRF_COLUMN_PITCH(tile, element) + (tile) + \
                2 * (stages)*POTRF_SLAB_ELEMENTS(tile, element, by_rows)))
