// Usage: tiny_subject ROUTINE M N K. Makes 1,500 calls of order 3 and one of the given sizes, and prints a
// sum of what they have computed.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void Gemm(const char*, const char*, const int*, const int*, const int*, const double*, const double*,
                  const int*, const double*, const int*, const double*, double*, const int*, size_t, size_t);
Gemm dgemm_;
void cblas_dtrsm(int, int, int, int, int, int, int, double, const double*, int, double*, int);
void dgesv_(const int*, const int*, double*, const int*, int*, double*, const int*, int*);

enum { kLd = 128, kColumns = 128 };
static double a[kLd * kColumns];
static double b[kLd * kColumns];
static double c[kLd * kColumns];

static double call(const char* routine, int m, int n, int k) {
  const int ld = kLd;  // a larger m is illegal, and nothing is computed
  const double alpha = 0.75;
  const double beta = 0.5;
  int pivots[kLd];
  int info = 0;
  for (int i = 0; i < 3; ++i) c[i] = i + 1;
  if (strcmp(routine, "cblas_dtrsm") == 0) {
    cblas_dtrsm(102, 141, 122, 111, 131, m, n, alpha, a, ld, c, ld);
  } else if (strcmp(routine, "dgesv") == 0) {
    dgesv_(&m, &n, a, &ld, pivots, c, &ld, &info);
  } else {
    Gemm* const gemm = strcmp(routine, "dlsym") == 0 ? dlsym(RTLD_DEFAULT, "dgemm_") : dgemm_;
    gemm("N", "N", &m, &n, &k, &alpha, a, &ld, b, &ld, &beta, c, &ld, 1, 1);
  }
  return c[0] + c[1] + c[2] + info;
}

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  for (int i = 0; i < kLd * kColumns; ++i) {
    a[i] = i % (kLd + 1) == 0 ? 2 : 1.0 / (200 + i % 7);
    b[i] = i % 5;
  }
  double sum = 0;
  for (int i = 0; i < 1500; ++i) sum += call(argv[1], 3, 3, 3);
  printf("%.17g\n", sum + call(argv[1], atoi(argv[2]), atoi(argv[3]), atoi(argv[4])));
  return 0;
}
