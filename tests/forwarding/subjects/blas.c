// A BLAS that only says its NAME. With WIDE, it has 64-bit integers under the plain names.
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#ifdef WIDE
typedef int64_t Integer;
#else
typedef int32_t Integer;
#endif

void cblas_dgemm(int layout, int trans_a, int trans_b, Integer m, Integer n, Integer k, double alpha,
                 const double* a, Integer lda, const double* b, Integer ldb, double beta, double* c,
                 Integer ldc) {
  (void)layout, (void)trans_a, (void)trans_b, (void)m, (void)n, (void)k, (void)ldb, (void)ldc;
  c[0] = alpha * a[0] * b[0] + beta * c[0];
  printf(lda == 1 ? "%s " : "%s lda %lld ", NAME, (long long)lda);
#ifdef WAITS
  pause();
#endif
}

double cblas_dasum(Integer n, const double* x, Integer step) {
  (void)step;
  return n > 0 ? x[0] : 0;
}

#ifdef OLD_VERSION
void old_dgemm(void) { printf("old "); }
__asm__(".symver old_dgemm, cblas_dgemm@" OLD_VERSION);
#endif
