// The parameters and memory layouts of the kernels for eigenvalues and singular values. Both the kernels and
// their families include this. With HERMITIAN a kernel serves SYEV, and without it GESVD.
//
// `teams` is the number of blocks that share one matrix. A `band` holds a tridiagonal or bidiagonal matrix:
// each diagonal element, then the element beside it. The last of those is 0.

// `by_rows` says that SYEV is given the upper triangle, or that GESVD writes V' and not V.
#define JACOBI_PARAMETERS \
  MATRIX(a), MATRIX(values), MATRIX(u), MATRIX(v), MATRIX(info), Index order, Index batch, Index by_rows
// For each matrix, in elements: `squares` of an even order, then room for one round's rotations.
#define JACOBI_PITCH(even, squares) (((squares) * (even) * ((even) + 1) + 4 * (even)) | 1)
// Before them come an element for each thread, and one for the block.
#define JACOBI_SHARED_ELEMENTS(even, squares, matrices, threads) \
  ((threads) + 1 + (matrices)*JACOBI_PITCH(even, squares))

// How `measure` and `load` see A.
#define SEEN_PLAIN 0
#define SEEN_ADJOINT 1
#define SEEN_LOWER 2
#define SEEN_UPPER 3
// `peaks` is A's largest element, then that of each team's share.
#define MEASURE_PARAMETERS MATRIX(a), MATRIX(peaks), Index rows, Index columns, Index seen, Index teams
#define LOAD_PARAMETERS MEASURE_PARAMETERS, MATRIX(work)

// What `place` does on the way.
#define PLACE_REAL 1      // the source is real
#define PLACE_ORDERED 2   // its columns are taken as `order` lists them
#define PLACE_TRIANGLE 4  // it counts as 0 under its diagonal
#define PLACE_ADJOINT 8   // the target is stored as its conjugate transpose
#define PLACE_RESULT 16   // the target gets NaN if A was not finite
#define PLACE_PARAMETERS                                                                                 \
  MATRIX(source), MATRIX(target), MATRIX(order), MATRIX(peaks), Index source_rows, Index source_columns, \
      Index rows, Index columns, Index how, Index teams

#define SORT_VALUES_PARAMETERS                                                                         \
  MATRIX(found), MATRIX(values), MATRIX(order), MATRIX(peaks), MATRIX(info), Index count, Index batch, \
      Index descending, Index keeps_info

// The columns of `lines`.
#define LINE_LEFT_TAU 0
#define LINE_RIGHT_TAU 1
#define LINE_PRODUCT 2
#define LINE_UPDATE 3
#define LINE_COUNT 4
#define REDUCE_REFLECT 1
#define REDUCE_SWEEP 2
#define REDUCE_PARAMETERS                                                                                \
  MATRIX(work), MATRIX(right), MATRIX(lines), MATRIX(band), Index rows, Index columns, Index first_step, \
      Index end_step, Index phases, Index teams

// A launch takes `steps` columns of a corner. `blocks` share a matrix, and meet at `arrivals` if cooperative.
#define RESIDENT_PARAMETERS                                                                             \
  MATRIX(work), MATRIX(right), MATRIX(lines), MATRIX(band), MATRIX(mail), MATRIX(arrivals), Index rows, \
      Index columns, Index steps, Index blocks, Index is_cooperative, Index distant
// Shared memory has each team's partial sums, each team's factors, the columns, and a single block's mail.
#define RESIDENT_MOST_SUMS 8
#define RESIDENT_PARTIAL_ELEMENTS(warps) ((warps) == 1 ? 0 : 2 * (warps)*RESIDENT_MOST_SUMS)
#define RESIDENT_FACTOR_ELEMENTS(slots) (2 * (slots))
#define RESIDENT_MAIL_ELEMENTS(rows, shares) ((4 + (shares)) * ((rows) + 1))

#define BISECT_PARAMETERS MATRIX(band), MATRIX(found), Index order, Index batch

// The first column of a node of the tree. `span` is `size`, rounded up so that the upper nodes are aligned.
#define DIVIDE_BOUNDARY(node, depth, span, size) \
  (((node) * (span) >> (depth)) < (size) ? (node) * (span) >> (depth) : (size))
// Each side has three squares: its vectors at even depths, those at odd depths, and a merge's transpose.
#define DIVIDE_BASIS(side, depth) (3 * (side) + (depth) % 2)
#define DIVIDE_MIX(side) (3 * (side) + 2)
#define DIVIDE_RIGHT 0  // the only side of an eigenproblem
#define DIVIDE_LEFT 1
// The columns of `reals`, of which the first holds the values, and of `indices`.
#define DIVIDE_REALS 7
#define DIVIDE_INDICES 8
#define DIVIDE_START 1
#define DIVIDE_SORT 2
#define DIVIDE_DEFLATE 4
#define DIVIDE_ROOTS 8
#define DIVIDE_WEIGHTS 16
#define DIVIDE_VECTORS 32
#define DIVIDE_MULTIPLY 64
// The leaves are the nodes at `leaf_depth`. A block takes whole ones, and `width` columns of each at a time.
#define DIVIDE_PARAMETERS                                                                             \
  MATRIX(band), MATRIX(reals), MATRIX(indices), MATRIX(squares), Index size, Index span, Index batch, \
      Index leaf_depth, Index width, Index deepest, Index shallowest, Index phases
