/* Stands for pip's NumPy: a module that brings its own BLAS, with new names and 64-bit integers. */
#include <stdint.h>

/* It adds -1 in place of the product, to show who did the work. */
void scipy_cblas_dgemm64_(int layout, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k, double alpha,
                          const double* a, int64_t lda, const double* b, int64_t ldb, double beta, double* c,
                          int64_t ldc) {
  (void)layout, (void)trans_a, (void)trans_b, (void)k, (void)alpha, (void)a, (void)lda, (void)b, (void)ldb;
  for (int64_t i = 0; i < m; ++i) {
    for (int64_t j = 0; j < n; ++j) c[i * ldc + j] = beta * c[i * ldc + j] - 1;
  }
}

/* (1 2 3) times (4 5; 6 7; 8 9), by rows. */
void multiply(double* c) {
  const double a[] = {1, 2, 3};
  const double b[] = {4, 5, 6, 7, 8, 9};
  scipy_cblas_dgemm64_(101, 111, 111, 1, 2, 3, 1, a, 3, b, 2, 0, c, 2);
}

/* Adds ones to thousands, and gives the first and the last sum. */
void accumulate(double* ends) {
  enum { kOrder = 128 };
  static double ones[kOrder];
  static double c[kOrder * kOrder];
  for (int i = 0; i < kOrder * kOrder; ++i) ones[i % kOrder] = 1, c[i] = 1000;
  scipy_cblas_dgemm64_(101, 111, 111, kOrder, kOrder, 1, 1, ones, 1, ones, kOrder, 1, c, kOrder);
  ends[0] = c[0];
  ends[1] = c[kOrder * kOrder - 1];
}
