// Like libblastrampoline, it has BLAS's names, and passes their calls to a library that it opens itself.
#include <dlfcn.h>
#include <stdint.h>

typedef void Gemm(int, int, int, int64_t, int64_t, int64_t, double, const double*, int64_t, const double*,
                  int64_t, double, double*, int64_t);

static Gemm* chosen;

__attribute__((constructor)) static void choose(void) {
  chosen = dlsym(dlopen("libone.so", RTLD_NOW), "cblas_dgemm");
}

const void* lbt_get_forward(const char* name, int integer_bits, int f2c) {
  return integer_bits == 32 ? (void*)chosen : (void*)choose;
}

void cblas_dgemm(int layout, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k, double alpha,
                 const double* a, int64_t lda, const double* b, int64_t ldb, double beta, double* c,
                 int64_t ldc) {
  chosen(layout, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
