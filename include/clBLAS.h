/* clBLAS 2.12's C API, as Tilewright's libclBLAS.so.2 has it. */
#ifndef CLBLAS_H_
#define CLBLAS_H_

#include <CL/cl.h>

#define clblasVersionMajor 2
#define clblasVersionMinor 12
#define clblasVersionPatch 0

#define CLBLAS_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum clblasOrder_ { clblasRowMajor, clblasColumnMajor } clblasOrder;
typedef enum clblasTranspose_ { clblasNoTrans, clblasTrans, clblasConjTrans } clblasTranspose;
typedef enum clblasUplo_ { clblasUpper, clblasLower } clblasUplo;
typedef enum clblasDiag_ { clblasUnit, clblasNonUnit } clblasDiag;
typedef enum clblasSide_ { clblasLeft, clblasRight } clblasSide;

typedef enum clblasStatus_ {
  clblasSuccess = CL_SUCCESS,
  clblasCompilerNotAvailable = CL_COMPILER_NOT_AVAILABLE,
  clblasOutOfResources = CL_OUT_OF_RESOURCES,
  clblasOutOfHostMemory = CL_OUT_OF_HOST_MEMORY,
  clblasBuildProgramFailure = CL_BUILD_PROGRAM_FAILURE,
  clblasInvalidValue = CL_INVALID_VALUE,
  clblasInvalidDevice = CL_INVALID_DEVICE,
  clblasInvalidContext = CL_INVALID_CONTEXT,
  clblasInvalidCommandQueue = CL_INVALID_COMMAND_QUEUE,
  clblasInvalidMemObject = CL_INVALID_MEM_OBJECT,
  clblasInvalidEventWaitList = CL_INVALID_EVENT_WAIT_LIST,
  clblasInvalidOperation = CL_INVALID_OPERATION,

  clblasNotImplemented = -1024,
  clblasNotInitialized = -1023,
  clblasInvalidMatA = -1022,
  clblasInvalidMatB = -1021,
  clblasInvalidMatC = -1020,
  clblasInvalidVecX = -1019,
  clblasInvalidVecY = -1018,
  clblasInvalidDim = -1017,
  clblasInvalidLeadDimA = -1016,
  clblasInvalidLeadDimB = -1015,
  clblasInvalidLeadDimC = -1014,
  clblasInvalidIncX = -1013,
  clblasInvalidIncY = -1012,
  clblasInsufficientMemMatA = -1011,
  clblasInsufficientMemMatB = -1010,
  clblasInsufficientMemMatC = -1009,
  clblasInsufficientMemVecX = -1008,
  clblasInsufficientMemVecY = -1007
} clblasStatus;

typedef cl_float2 FloatComplex;
typedef cl_double2 DoubleComplex;
#define CREAL(z) ((z).s[0])
#define CIMAG(z) ((z).s[1])

static __inline FloatComplex floatComplex(float real, float imag) {
  FloatComplex z;
  CREAL(z) = real;
  CIMAG(z) = imag;
  return z;
}

static __inline DoubleComplex doubleComplex(double real, double imag) {
  DoubleComplex z;
  CREAL(z) = real;
  CIMAG(z) = imag;
  return z;
}

/* Comes before any routine but GEMM. */
CLBLAS_API clblasStatus clblasSetup(void);
/* Frees the kernels and scratch of every context. */
CLBLAS_API void clblasTeardown(void);
CLBLAS_API clblasStatus clblasGetVersion(cl_uint* major, cl_uint* minor, cl_uint* patch);

/* Every routine ends with these. The first queue does the work, after the events of the wait list. Unless it
 * is null, `events` receives one event for each queue. Offsets and leading dimensions count elements. */
#define CLBLAS_QUEUES                                                                     \
  cl_uint numCommandQueues, cl_command_queue *commandQueues, cl_uint numEventsInWaitList, \
      const cl_event *eventWaitList, cl_event *events

#include "clBLAS-transfers.h"
#include "clBLAS-vectors.h"

/* C = alpha op(A) op(B) + beta C. */
CLBLAS_API clblasStatus clblasSgemm(clblasOrder order, clblasTranspose transA, clblasTranspose transB,
                                    size_t M, size_t N, size_t K, cl_float alpha, cl_mem A, size_t offA,
                                    size_t lda, cl_mem B, size_t offB, size_t ldb, cl_float beta, cl_mem C,
                                    size_t offC, size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDgemm(clblasOrder order, clblasTranspose transA, clblasTranspose transB,
                                    size_t M, size_t N, size_t K, cl_double alpha, cl_mem A, size_t offA,
                                    size_t lda, cl_mem B, size_t offB, size_t ldb, cl_double beta, cl_mem C,
                                    size_t offC, size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCgemm(clblasOrder order, clblasTranspose transA, clblasTranspose transB,
                                    size_t M, size_t N, size_t K, FloatComplex alpha, cl_mem A, size_t offA,
                                    size_t lda, cl_mem B, size_t offB, size_t ldb, FloatComplex beta,
                                    cl_mem C, size_t offC, size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZgemm(clblasOrder order, clblasTranspose transA, clblasTranspose transB,
                                    size_t M, size_t N, size_t K, DoubleComplex alpha, cl_mem A, size_t offA,
                                    size_t lda, cl_mem B, size_t offB, size_t ldb, DoubleComplex beta,
                                    cl_mem C, size_t offC, size_t ldc, CLBLAS_QUEUES);

/* B = alpha op(A) B, or alpha B op(A), for a triangular A. */
CLBLAS_API clblasStatus clblasStrmm(clblasOrder order, clblasSide side, clblasUplo uplo,
                                    clblasTranspose transA, clblasDiag diag, size_t M, size_t N,
                                    cl_float alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
                                    size_t ldb, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDtrmm(clblasOrder order, clblasSide side, clblasUplo uplo,
                                    clblasTranspose transA, clblasDiag diag, size_t M, size_t N,
                                    cl_double alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
                                    size_t ldb, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCtrmm(clblasOrder order, clblasSide side, clblasUplo uplo,
                                    clblasTranspose transA, clblasDiag diag, size_t M, size_t N,
                                    FloatComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                    size_t offB, size_t ldb, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZtrmm(clblasOrder order, clblasSide side, clblasUplo uplo,
                                    clblasTranspose transA, clblasDiag diag, size_t M, size_t N,
                                    DoubleComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                    size_t offB, size_t ldb, CLBLAS_QUEUES);

/* B becomes the X of op(A) X = alpha B, or X op(A) = alpha B, for a triangular A. */
CLBLAS_API clblasStatus clblasStrsm(clblasOrder order, clblasSide side, clblasUplo uplo,
                                    clblasTranspose transA, clblasDiag diag, size_t M, size_t N,
                                    cl_float alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
                                    size_t ldb, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDtrsm(clblasOrder order, clblasSide side, clblasUplo uplo,
                                    clblasTranspose transA, clblasDiag diag, size_t M, size_t N,
                                    cl_double alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
                                    size_t ldb, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCtrsm(clblasOrder order, clblasSide side, clblasUplo uplo,
                                    clblasTranspose transA, clblasDiag diag, size_t M, size_t N,
                                    FloatComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                    size_t offB, size_t ldb, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZtrsm(clblasOrder order, clblasSide side, clblasUplo uplo,
                                    clblasTranspose transA, clblasDiag diag, size_t M, size_t N,
                                    DoubleComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                    size_t offB, size_t ldb, CLBLAS_QUEUES);

/* C = alpha A B + beta C, or alpha B A + beta C, for a symmetric A. */
CLBLAS_API clblasStatus clblasSsymm(clblasOrder order, clblasSide side, clblasUplo uplo, size_t M, size_t N,
                                    cl_float alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
                                    size_t ldb, cl_float beta, cl_mem C, size_t offC, size_t ldc,
                                    CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDsymm(clblasOrder order, clblasSide side, clblasUplo uplo, size_t M, size_t N,
                                    cl_double alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
                                    size_t ldb, cl_double beta, cl_mem C, size_t offC, size_t ldc,
                                    CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCsymm(clblasOrder order, clblasSide side, clblasUplo uplo, size_t M, size_t N,
                                    FloatComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                    size_t offB, size_t ldb, FloatComplex beta, cl_mem C, size_t offC,
                                    size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZsymm(clblasOrder order, clblasSide side, clblasUplo uplo, size_t M, size_t N,
                                    DoubleComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                    size_t offB, size_t ldb, DoubleComplex beta, cl_mem C, size_t offC,
                                    size_t ldc, CLBLAS_QUEUES);

/* The same for a Hermitian A. */
CLBLAS_API clblasStatus clblasChemm(clblasOrder order, clblasSide side, clblasUplo uplo, size_t M, size_t N,
                                    FloatComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                    size_t offB, size_t ldb, FloatComplex beta, cl_mem C, size_t offC,
                                    size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZhemm(clblasOrder order, clblasSide side, clblasUplo uplo, size_t M, size_t N,
                                    DoubleComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                    size_t offB, size_t ldb, DoubleComplex beta, cl_mem C, size_t offC,
                                    size_t ldc, CLBLAS_QUEUES);

/* One triangle of C = alpha op(A) op(A)^T + beta C. */
CLBLAS_API clblasStatus clblasSsyrk(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                    size_t K, cl_float alpha, cl_mem A, size_t offA, size_t lda,
                                    cl_float beta, cl_mem C, size_t offC, size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDsyrk(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                    size_t K, cl_double alpha, cl_mem A, size_t offA, size_t lda,
                                    cl_double beta, cl_mem C, size_t offC, size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCsyrk(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                    size_t K, FloatComplex alpha, cl_mem A, size_t offA, size_t lda,
                                    FloatComplex beta, cl_mem C, size_t offC, size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZsyrk(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                    size_t K, DoubleComplex alpha, cl_mem A, size_t offA, size_t lda,
                                    DoubleComplex beta, cl_mem C, size_t offC, size_t ldc, CLBLAS_QUEUES);

/* One triangle of C = alpha op(A) op(A)^H + beta C. */
CLBLAS_API clblasStatus clblasCherk(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                    size_t K, cl_float alpha, cl_mem A, size_t offA, size_t lda,
                                    cl_float beta, cl_mem C, size_t offC, size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZherk(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                    size_t K, cl_double alpha, cl_mem A, size_t offA, size_t lda,
                                    cl_double beta, cl_mem C, size_t offC, size_t ldc, CLBLAS_QUEUES);

/* One triangle of C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C. */
CLBLAS_API clblasStatus clblasSsyr2k(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                     size_t K, cl_float alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                     size_t offB, size_t ldb, cl_float beta, cl_mem C, size_t offC,
                                     size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDsyr2k(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                     size_t K, cl_double alpha, cl_mem A, size_t offA, size_t lda, cl_mem B,
                                     size_t offB, size_t ldb, cl_double beta, cl_mem C, size_t offC,
                                     size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCsyr2k(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                     size_t K, FloatComplex alpha, cl_mem A, size_t offA, size_t lda,
                                     cl_mem B, size_t offB, size_t ldb, FloatComplex beta, cl_mem C,
                                     size_t offC, size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZsyr2k(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                     size_t K, DoubleComplex alpha, cl_mem A, size_t offA, size_t lda,
                                     cl_mem B, size_t offB, size_t ldb, DoubleComplex beta, cl_mem C,
                                     size_t offC, size_t ldc, CLBLAS_QUEUES);

/* One triangle of C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C. */
CLBLAS_API clblasStatus clblasCher2k(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                     size_t K, FloatComplex alpha, cl_mem A, size_t offA, size_t lda,
                                     cl_mem B, size_t offB, size_t ldb, cl_float beta, cl_mem C, size_t offC,
                                     size_t ldc, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZher2k(clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t N,
                                     size_t K, DoubleComplex alpha, cl_mem A, size_t offA, size_t lda,
                                     cl_mem B, size_t offB, size_t ldb, cl_double beta, cl_mem C, size_t offC,
                                     size_t ldc, CLBLAS_QUEUES);

#undef CLBLAS_QUEUES
#undef CLBLAS_API

#ifdef __cplusplus
}
#endif

#endif
