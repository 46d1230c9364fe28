// The parameters and shared memory of the LU kernels. Both the kernels and their families include this.

// A batch of matrices whose sizes are constants.
#define GETRF_BATCH_PARAMETERS MATRIX(a), MATRIX(pivots), MATRIX(info), Index batch

// The panel whose first element is A(first, first), where `a` points. It has no more columns than rows.
#define GETRF_PANEL_PARAMETERS MATRIX(a), MATRIX(pivots), MATRIX(info), Index first, Index rows, Index columns

// A block of `getrf_panel.cu` collects its finished elements here. The odd pitch keeps a row's writes apart.
#define GETRF_PANEL_PITCH(block_rows) ((block_rows) + 1)
#define GETRF_PANEL_SHARED_BYTES(block_rows, width, element) \
  (GETRF_PANEL_PITCH(block_rows) * (width) * (element))

// Applies `count` pivots from `first` on to the columns of B, which has `rows` rows: `left` columns, and
// after a gap of `gap`, `right` more. `a` points at A(first, first).
#define LU_SWAP_PARAMETERS                                                                           \
  MATRIX(a), MATRIX(b), MATRIX(pivots), Index first, Index count, Index rows, Index left, Index gap, \
      Index right, Index undoes

// The two kernels that follow a panel of `depth` columns, at most GETRF_DEPTH, on CUDA.
#define GETRF_DEPTH 32

// `getrf_solve.cu` takes LU_SWAP_PARAMETERS. A warp has so many columns.
#define GETRF_SOLVE_THREADS 128
#define GETRF_SOLVE_COLUMNS(is_busy) ((is_busy) ? 8 : 2)

// C -= L U, where C has these rows and columns.
#define GETRF_UPDATE_PARAMETERS MATRIX(l), MATRIX(u), MATRIX(c), Index rows, Index columns, Index depth
#define GETRF_UPDATE_THREADS 128
#define GETRF_UPDATE_ROWS (GETRF_UPDATE_THREADS / 2)
#define GETRF_UPDATE_COLUMNS 32

// B becomes the identity, and `info` the first zero on A's diagonal. A work-group fills one column.
#define GETRI_START_PARAMETERS MATRIX(a), MATRIX(b), MATRIX(info), Index order
