// A library that calls BLAS from the function CALL, by a tail call or, with POINTER, through a table.
#include <stdint.h>

typedef void Gemm(int, int, int, int64_t, int64_t, int64_t, double, const double*, int64_t, const double*,
                  int64_t, double, double*, int64_t);
Gemm cblas_dgemm;

#ifndef CALL
#define CALL call
#endif
#ifdef POINTER
static Gemm* volatile const gemm = cblas_dgemm;
#else
#define gemm cblas_dgemm
#endif

void CALL(int layout, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k, double alpha,
          const double* a, int64_t lda, const double* b, int64_t ldb, double beta, double* c, int64_t ldc) {
  gemm(layout, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
