// Routines as f2c and OpenBLAS have them, which return 0. With USER, a library that looks at that.
#include <stdio.h>

int dpotrf_(const char* uplo, const int* n, double* a, const int* lda, int* info);
int dsyrk_(const char* uplo, const char* trans, const int* n, const int* k, const double* alpha,
           const double* a, const int* lda, const double* beta, double* c, const int* ldc);

#ifdef USER
void call(void) {
  const int one = 1;
  const double factor = 1;
  double x = 1;
  int info = 0;
  printf("%d ", dpotrf_("L", &one, &x, &one, &info));
  printf("%d ", dsyrk_("L", "N", &one, &one, &factor, &factor, &one, &factor, &x, &one));
}
#else
int dpotrf_(const char* uplo, const int* n, double* a, const int* lda, int* info) {
  (void)uplo, (void)n, (void)lda;
  *info = *a <= 0;
  *a = 1;
  return 0;
}

int dsyrk_(const char* uplo, const char* trans, const int* n, const int* k, const double* alpha,
           const double* a, const int* lda, const double* beta, double* c, const int* ldc) {
  (void)uplo, (void)trans, (void)n, (void)k, (void)lda, (void)ldc;
  *c = *alpha * *a * *a + *beta * *c;
  return 0;
}
#endif
