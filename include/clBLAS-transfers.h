/* clBLAS's helpers for matrices in buffers. Include <clBLAS.h>, not this.
 *
 * Offsets, places and leading dimensions count elements of `element_size` bytes. A is the source, and B the
 * target. A helper returns when it is done; its Async twin returns at once, and gives an event unless `event`
 * is null. */

#define CLBLAS_AFTER \
  cl_command_queue command_queue, cl_uint numEventsInWaitList, const cl_event *eventWaitList

/* The leading dimension and bytes of a matrix whose lines end in `padding` elements. Either may be null. */
CLBLAS_API clblasStatus clblasMatrixSizeInfo(clblasOrder order, size_t rows, size_t columns,
                                             size_t element_size, size_t padding, size_t* ld,
                                             size_t* fullsize);
CLBLAS_API cl_mem clblasCreateMatrix(cl_context context, clblasOrder order, size_t rows, size_t columns,
                                     size_t element_size, size_t padding, size_t* ld, size_t* fullsize,
                                     cl_int* err);
CLBLAS_API cl_mem clblasCreateMatrixWithLd(cl_context context, clblasOrder order, size_t rows, size_t columns,
                                           size_t element_size, size_t ld, size_t* fullsize, cl_int* err);
CLBLAS_API cl_mem clblasCreateMatrixFromHost(cl_context context, clblasOrder order, size_t rows,
                                             size_t columns, size_t element_size, size_t ld, void* host,
                                             size_t off_host, size_t ld_host, CLBLAS_AFTER, cl_int* err);

/* Moves n elements. */
#define CLBLAS_VECTOR(From, To) size_t n, size_t element_size, From A, size_t offA, To B, size_t offB
CLBLAS_API clblasStatus clblasWriteVector(CLBLAS_VECTOR(const void*, cl_mem), CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasWriteVectorAsync(CLBLAS_VECTOR(const void*, cl_mem), CLBLAS_AFTER,
                                               cl_event* event);
CLBLAS_API clblasStatus clblasReadVector(CLBLAS_VECTOR(cl_mem, void*), CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasReadVectorAsync(CLBLAS_VECTOR(cl_mem, void*), CLBLAS_AFTER, cl_event* event);
CLBLAS_API clblasStatus clblasCopyVector(CLBLAS_VECTOR(cl_mem, cl_mem), CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasCopyVectorAsync(CLBLAS_VECTOR(cl_mem, cl_mem), CLBLAS_AFTER, cl_event* event);

/* Moves a whole matrix. */
#define CLBLAS_MATRIX(From, To)                                                                         \
  clblasOrder order, size_t rows, size_t columns, size_t element_size, From A, size_t offA, size_t ldA, \
      To B, size_t offB, size_t ldB
CLBLAS_API clblasStatus clblasWriteMatrix(CLBLAS_MATRIX(const void*, cl_mem), CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasWriteMatrixAsync(CLBLAS_MATRIX(const void*, cl_mem), CLBLAS_AFTER,
                                               cl_event* event);
CLBLAS_API clblasStatus clblasReadMatrix(CLBLAS_MATRIX(cl_mem, void*), CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasReadMatrixAsync(CLBLAS_MATRIX(cl_mem, void*), CLBLAS_AFTER, cl_event* event);
CLBLAS_API clblasStatus clblasCopyMatrix(CLBLAS_MATRIX(cl_mem, cl_mem), CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasCopyMatrixAsync(CLBLAS_MATRIX(cl_mem, cl_mem), CLBLAS_AFTER, cl_event* event);

/* Moves nx rows and ny columns, from row x and column y of a matrix of nr rows and nc columns. */
#define CLBLAS_SUBMATRIX(From, To)                                                                       \
  clblasOrder order, size_t element_size, From A, size_t offA, size_t ldA, size_t nrA, size_t ncA,       \
      size_t xA, size_t yA, To B, size_t offB, size_t ldB, size_t nrB, size_t ncB, size_t xB, size_t yB, \
      size_t nx, size_t ny
CLBLAS_API clblasStatus clblasWriteSubMatrix(CLBLAS_SUBMATRIX(const void*, cl_mem), CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasWriteSubMatrixAsync(CLBLAS_SUBMATRIX(const void*, cl_mem), CLBLAS_AFTER,
                                                  cl_event* event);
CLBLAS_API clblasStatus clblasReadSubMatrix(CLBLAS_SUBMATRIX(cl_mem, void*), CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasReadSubMatrixAsync(CLBLAS_SUBMATRIX(cl_mem, void*), CLBLAS_AFTER,
                                                 cl_event* event);
CLBLAS_API clblasStatus clblasCopySubMatrix(CLBLAS_SUBMATRIX(cl_mem, cl_mem), CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasCopySubMatrixAsync(CLBLAS_SUBMATRIX(cl_mem, cl_mem), CLBLAS_AFTER,
                                                 cl_event* event);

/* Sets elements to `pattern`, whose size is a power of two. */
#define CLBLAS_FILLED \
  clblasOrder order, size_t element_size, cl_mem A, size_t offA, size_t ldA, size_t nrA, size_t ncA
CLBLAS_API clblasStatus clblasFillVector(size_t n, size_t element_size, cl_mem A, size_t offA,
                                         const void* pattern, CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasFillVectorAsync(size_t n, size_t element_size, cl_mem A, size_t offA,
                                              const void* pattern, CLBLAS_AFTER, cl_event* event);
CLBLAS_API clblasStatus clblasFillMatrix(CLBLAS_FILLED, const void* pattern, CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasFillMatrixAsync(CLBLAS_FILLED, const void* pattern, CLBLAS_AFTER,
                                              cl_event* event);
CLBLAS_API clblasStatus clblasFillSubMatrix(CLBLAS_FILLED, size_t xA, size_t yA, size_t nx, size_t ny,
                                            const void* pattern, CLBLAS_AFTER);
CLBLAS_API clblasStatus clblasFillSubMatrixAsync(CLBLAS_FILLED, int xA, int yA, size_t nx, size_t ny,
                                                 const void* pattern, CLBLAS_AFTER, cl_event* event);
