// Build with a SYCL compiler: icpx -fsycl gemm_sycl.cpp -o gemm_sycl
// With conda-forge's, add -Wl,-rpath,$CONDA_PREFIX/lib, or the program will not find libsycl.
#include <sycl/sycl.hpp>

#include "matrices.hpp"

class gemm;

int main() {
  Matrices host;
  sycl::queue queue(sycl::property::queue::in_order{});
  float* const a = sycl::malloc_device<float>(kSize * kSize, queue);
  float* const b = sycl::malloc_device<float>(kSize * kSize, queue);
  float* const c = sycl::malloc_device<float>(kSize * kSize, queue);
  queue.memcpy(a, host.a.data(), kBytes);
  queue.memcpy(b, host.b.data(), kBytes);
  for (int i = 0; i < kRepeats; ++i) {
    queue.parallel_for<gemm>(sycl::nd_range<2>({kSize, kSize}, {1, kSize}), [=](sycl::nd_item<2> item) {
      const std::size_t column = item.get_global_id(0), row = item.get_global_id(1);
      float sum = 0;
      for (int p = 0; p < kSize; ++p) sum += a[row + p * kSize] * b[p + column * kSize];
      c[row + column * kSize] = sum;
    });
  }
  queue.memcpy(host.c.data(), c, kBytes).wait();
  for (float* matrix : {a, b, c}) sycl::free(matrix, queue);
  return host.check();
}
