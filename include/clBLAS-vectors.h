/* Levels 1 and 2 of clBLAS. Include <clBLAS.h>, not this. A macro lists the parameters that routines share.
 */

/* X and Y trade places, or Y = X. */
#define CLBLAS_SWAP size_t N, cl_mem X, size_t offX, int incX, cl_mem Y, size_t offY, int incY
CLBLAS_API clblasStatus clblasSswap(CLBLAS_SWAP, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDswap(CLBLAS_SWAP, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCswap(CLBLAS_SWAP, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZswap(CLBLAS_SWAP, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasScopy(CLBLAS_SWAP, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDcopy(CLBLAS_SWAP, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCcopy(CLBLAS_SWAP, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZcopy(CLBLAS_SWAP, CLBLAS_QUEUES);

/* X = alpha X. */
#define CLBLAS_SCAL(T) size_t N, T alpha, cl_mem X, size_t offX, int incX
CLBLAS_API clblasStatus clblasSscal(CLBLAS_SCAL(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDscal(CLBLAS_SCAL(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCscal(CLBLAS_SCAL(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZscal(CLBLAS_SCAL(DoubleComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCsscal(CLBLAS_SCAL(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZdscal(CLBLAS_SCAL(cl_double), CLBLAS_QUEUES);

/* Y += alpha X. */
#define CLBLAS_AXPY(T) size_t N, T alpha, cl_mem X, size_t offX, int incX, cl_mem Y, size_t offY, int incY
CLBLAS_API clblasStatus clblasSaxpy(CLBLAS_AXPY(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDaxpy(CLBLAS_AXPY(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCaxpy(CLBLAS_AXPY(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZaxpy(CLBLAS_AXPY(DoubleComplex), CLBLAS_QUEUES);

/* The sum of X Y, with X conjugated in dotc. The scratch holds N elements. */
#define CLBLAS_DOT                                                                                   \
  size_t N, cl_mem Result, size_t offResult, cl_mem X, size_t offX, int incX, cl_mem Y, size_t offY, \
      int incY, cl_mem scratchBuff
CLBLAS_API clblasStatus clblasSdot(CLBLAS_DOT, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDdot(CLBLAS_DOT, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCdotu(CLBLAS_DOT, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZdotu(CLBLAS_DOT, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCdotc(CLBLAS_DOT, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZdotc(CLBLAS_DOT, CLBLAS_QUEUES);

/* A real norm, or the cl_uint place of the largest element, from 1. The scratch holds 2 N elements (asum: N).
 */
#define CLBLAS_NORM \
  size_t N, cl_mem Result, size_t offResult, cl_mem X, size_t offX, int incX, cl_mem scratchBuff
CLBLAS_API clblasStatus clblasSnrm2(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDnrm2(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasScnrm2(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDznrm2(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasSasum(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDasum(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasScasum(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDzasum(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasiSamax(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasiDamax(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasiCamax(CLBLAS_NORM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasiZamax(CLBLAS_NORM, CLBLAS_QUEUES);

/* (X, Y) = (C X + S Y, C Y - S X). */
#define CLBLAS_ROT(T) size_t N, cl_mem X, size_t offX, int incX, cl_mem Y, size_t offY, int incY, T C, T S
CLBLAS_API clblasStatus clblasSrot(CLBLAS_ROT(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDrot(CLBLAS_ROT(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCsrot(CLBLAS_ROT(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZdrot(CLBLAS_ROT(cl_double), CLBLAS_QUEUES);

/* Makes the rotation that zeroes B. */
#define CLBLAS_ROTG cl_mem A, size_t offA, cl_mem B, size_t offB, cl_mem C, size_t offC, cl_mem S, size_t offS
CLBLAS_API clblasStatus clblasSrotg(CLBLAS_ROTG, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDrotg(CLBLAS_ROTG, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCrotg(CLBLAS_ROTG, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZrotg(CLBLAS_ROTG, CLBLAS_QUEUES);

/* Applies a modified rotation. */
#define CLBLAS_ROTM \
  size_t N, cl_mem X, size_t offX, int incX, cl_mem Y, size_t offY, int incY, cl_mem Param, size_t offParam
CLBLAS_API clblasStatus clblasSrotm(CLBLAS_ROTM, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDrotm(CLBLAS_ROTM, CLBLAS_QUEUES);

/* Makes one. */
#define CLBLAS_ROTMG                                                                                  \
  cl_mem D1, size_t offD1, cl_mem D2, size_t offD2, cl_mem X1, size_t offX1, cl_mem Y1, size_t offY1, \
      cl_mem Param, size_t offParam
CLBLAS_API clblasStatus clblasSrotmg(CLBLAS_ROTMG, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDrotmg(CLBLAS_ROTMG, CLBLAS_QUEUES);

/* Y = alpha op(A) X + beta Y. */
#define CLBLAS_GEMV(T)                                                                                      \
  clblasOrder order, clblasTranspose trans, size_t M, size_t N, T alpha, cl_mem A, size_t offA, size_t lda, \
      cl_mem X, size_t offX, int incX, T beta, cl_mem Y, size_t offY, int incY
CLBLAS_API clblasStatus clblasSgemv(CLBLAS_GEMV(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDgemv(CLBLAS_GEMV(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCgemv(CLBLAS_GEMV(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZgemv(CLBLAS_GEMV(DoubleComplex), CLBLAS_QUEUES);

/* The same for a band. */
#define CLBLAS_GBMV(T)                                                                                   \
  clblasOrder order, clblasTranspose trans, size_t M, size_t N, size_t KL, size_t KU, T alpha, cl_mem A, \
      size_t offA, size_t lda, cl_mem X, size_t offX, int incX, T beta, cl_mem Y, size_t offY, int incY
CLBLAS_API clblasStatus clblasSgbmv(CLBLAS_GBMV(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDgbmv(CLBLAS_GBMV(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCgbmv(CLBLAS_GBMV(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZgbmv(CLBLAS_GBMV(DoubleComplex), CLBLAS_QUEUES);

/* Y = alpha A X + beta Y, for a symmetric or Hermitian A. */
#define CLBLAS_SYMV(T)                                                                                \
  clblasOrder order, clblasUplo uplo, size_t N, T alpha, cl_mem A, size_t offA, size_t lda, cl_mem X, \
      size_t offX, int incX, T beta, cl_mem Y, size_t offY, int incY
CLBLAS_API clblasStatus clblasSsymv(CLBLAS_SYMV(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDsymv(CLBLAS_SYMV(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasChemv(CLBLAS_SYMV(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZhemv(CLBLAS_SYMV(DoubleComplex), CLBLAS_QUEUES);

/* The same for a band. */
#define CLBLAS_SBMV(T)                                                                                \
  clblasOrder order, clblasUplo uplo, size_t N, size_t K, T alpha, cl_mem A, size_t offA, size_t lda, \
      cl_mem X, size_t offX, int incX, T beta, cl_mem Y, size_t offY, int incY
CLBLAS_API clblasStatus clblasSsbmv(CLBLAS_SBMV(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDsbmv(CLBLAS_SBMV(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasChbmv(CLBLAS_SBMV(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZhbmv(CLBLAS_SBMV(DoubleComplex), CLBLAS_QUEUES);

/* The same for a packed A. */
#define CLBLAS_SPMV(T)                                                                                   \
  clblasOrder order, clblasUplo uplo, size_t N, T alpha, cl_mem AP, size_t offAP, cl_mem X, size_t offX, \
      int incX, T beta, cl_mem Y, size_t offY, int incY
CLBLAS_API clblasStatus clblasSspmv(CLBLAS_SPMV(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDspmv(CLBLAS_SPMV(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasChpmv(CLBLAS_SPMV(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZhpmv(CLBLAS_SPMV(DoubleComplex), CLBLAS_QUEUES);

/* X = inverse(op(A)) X, for a triangular A. */
#define CLBLAS_TRSV                                                                               \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t N, cl_mem A, \
      size_t offA, size_t lda, cl_mem X, size_t offX, int incX
CLBLAS_API clblasStatus clblasStrsv(CLBLAS_TRSV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDtrsv(CLBLAS_TRSV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCtrsv(CLBLAS_TRSV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZtrsv(CLBLAS_TRSV, CLBLAS_QUEUES);

/* The same for a band. */
#define CLBLAS_TBSV                                                                                         \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t N, size_t K, cl_mem A, \
      size_t offA, size_t lda, cl_mem X, size_t offX, int incX
CLBLAS_API clblasStatus clblasStbsv(CLBLAS_TBSV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDtbsv(CLBLAS_TBSV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCtbsv(CLBLAS_TBSV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZtbsv(CLBLAS_TBSV, CLBLAS_QUEUES);

/* The same for a packed A. */
#define CLBLAS_TPSV                                                                                \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t N, cl_mem AP, \
      size_t offAP, cl_mem X, size_t offX, int incX
CLBLAS_API clblasStatus clblasStpsv(CLBLAS_TPSV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDtpsv(CLBLAS_TPSV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCtpsv(CLBLAS_TPSV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZtpsv(CLBLAS_TPSV, CLBLAS_QUEUES);

/* X = op(A) X, for a triangular A. The scratch is as large as X. */
#define CLBLAS_TRMV CLBLAS_TRSV, cl_mem scratchBuff
CLBLAS_API clblasStatus clblasStrmv(CLBLAS_TRMV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDtrmv(CLBLAS_TRMV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCtrmv(CLBLAS_TRMV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZtrmv(CLBLAS_TRMV, CLBLAS_QUEUES);

/* The same for a band. */
#define CLBLAS_TBMV CLBLAS_TBSV, cl_mem scratchBuff
CLBLAS_API clblasStatus clblasStbmv(CLBLAS_TBMV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDtbmv(CLBLAS_TBMV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCtbmv(CLBLAS_TBMV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZtbmv(CLBLAS_TBMV, CLBLAS_QUEUES);

/* The same for a packed A. */
#define CLBLAS_TPMV CLBLAS_TPSV, cl_mem scratchBuff
CLBLAS_API clblasStatus clblasStpmv(CLBLAS_TPMV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDtpmv(CLBLAS_TPMV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCtpmv(CLBLAS_TPMV, CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZtpmv(CLBLAS_TPMV, CLBLAS_QUEUES);

/* A += alpha X Y^T, or alpha X Y^H in gerc. */
#define CLBLAS_GER(T)                                                                                     \
  clblasOrder order, size_t M, size_t N, T alpha, cl_mem X, size_t offX, int incX, cl_mem Y, size_t offY, \
      int incY, cl_mem A, size_t offA, size_t lda
CLBLAS_API clblasStatus clblasSger(CLBLAS_GER(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDger(CLBLAS_GER(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCgeru(CLBLAS_GER(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZgeru(CLBLAS_GER(DoubleComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCgerc(CLBLAS_GER(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZgerc(CLBLAS_GER(DoubleComplex), CLBLAS_QUEUES);

/* One triangle of A += alpha X X^H. */
#define CLBLAS_SYR(T)                                                                               \
  clblasOrder order, clblasUplo uplo, size_t N, T alpha, cl_mem X, size_t offX, int incX, cl_mem A, \
      size_t offA, size_t lda
CLBLAS_API clblasStatus clblasSsyr(CLBLAS_SYR(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDsyr(CLBLAS_SYR(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCher(CLBLAS_SYR(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZher(CLBLAS_SYR(cl_double), CLBLAS_QUEUES);

/* The same for a packed A. */
#define CLBLAS_SPR(T)                                                                                \
  clblasOrder order, clblasUplo uplo, size_t N, T alpha, cl_mem X, size_t offX, int incX, cl_mem AP, \
      size_t offAP
CLBLAS_API clblasStatus clblasSspr(CLBLAS_SPR(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDspr(CLBLAS_SPR(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasChpr(CLBLAS_SPR(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZhpr(CLBLAS_SPR(cl_double), CLBLAS_QUEUES);

/* One triangle of A += alpha X Y^H + conj(alpha) Y X^H. */
#define CLBLAS_SYR2(T)                                                                              \
  clblasOrder order, clblasUplo uplo, size_t N, T alpha, cl_mem X, size_t offX, int incX, cl_mem Y, \
      size_t offY, int incY, cl_mem A, size_t offA, size_t lda
CLBLAS_API clblasStatus clblasSsyr2(CLBLAS_SYR2(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDsyr2(CLBLAS_SYR2(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasCher2(CLBLAS_SYR2(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZher2(CLBLAS_SYR2(DoubleComplex), CLBLAS_QUEUES);

/* The same for a packed A. */
#define CLBLAS_SPR2(T)                                                                              \
  clblasOrder order, clblasUplo uplo, size_t N, T alpha, cl_mem X, size_t offX, int incX, cl_mem Y, \
      size_t offY, int incY, cl_mem AP, size_t offAP
CLBLAS_API clblasStatus clblasSspr2(CLBLAS_SPR2(cl_float), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasDspr2(CLBLAS_SPR2(cl_double), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasChpr2(CLBLAS_SPR2(FloatComplex), CLBLAS_QUEUES);
CLBLAS_API clblasStatus clblasZhpr2(CLBLAS_SPR2(DoubleComplex), CLBLAS_QUEUES);
