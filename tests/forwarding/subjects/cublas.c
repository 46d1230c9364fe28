// A cuBLAS that says its NAME, and minds a handle that another has made. With USER, a library that calls one.
#include <stdio.h>

typedef const char* Handle;
int cublasCreate_v2(Handle* handle);
int cublasSgemm_v2(Handle handle, int trans_a, int trans_b, int m, int n, int k, const float* alpha,
                   const float* a, int lda, const float* b, int ldb, const float* beta, float* c, int ldc);

#ifdef USER

void call(void) {
  Handle handle = NULL;
  float x[3] = {1, 1, 1};
  cublasCreate_v2(&handle);
  cublasSgemm_v2(handle, 0, 0, 1, 1, 1, x, x, 1, x + 1, 1, x, x + 2, 1);
#ifdef ALSO_EMPTY
  for (int m = 1; m < 3; ++m) cublasSgemm_v2(handle, 0, 0, m, 0, 1, x, x, m, x + 1, 1, x, x + 2, m);
  cublasSgemm_v2(handle, 0, 0, -1, 1, 1, x, x, 1, x + 1, 1, x, x + 2, 1);
#endif
}

#else

static const char name[] = NAME;

static int check(Handle handle) { return handle == name ? 0 : printf("foreign handle "); }

int cublasCreate_v2(Handle* handle) {
  *handle = name;
  return 0;
}

int cublasGetPointerMode_v2(Handle handle) { return check(handle); }

int cublasGetMathMode(Handle handle) { return check(handle); }

int cublasSgemm_v2(Handle handle, int trans_a, int trans_b, int m, int n, int k, const float* alpha,
                   const float* a, int lda, const float* b, int ldb, const float* beta, float* c, int ldc) {
  printf("%s ", name);
  return check(handle);
}

#endif
