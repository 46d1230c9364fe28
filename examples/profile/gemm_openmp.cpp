// With ITT defined, each product is also an ITT task.
#ifdef ITT
#include <ittnotify.h>
#endif

#include "matrices.hpp"

void multiply(const float* a, const float* b, float* c) {
#pragma omp parallel for
  for (int column = 0; column < kSize; ++column) {
    for (int row = 0; row < kSize; ++row) {
      float sum = 0;
      for (int p = 0; p < kSize; ++p) sum += a[row + p * kSize] * b[p + column * kSize];
      c[row + column * kSize] = sum;
    }
  }
}

int main() {
  Matrices host;
  for (int i = 0; i < kRepeats; ++i) {
#ifdef ITT
    static __itt_domain* const domain = __itt_domain_create("example");
    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create("multiply"));
#endif
    multiply(host.a.data(), host.b.data(), host.c.data());
#ifdef ITT
    __itt_task_end(domain);
#endif
  }
  return host.check();
}
