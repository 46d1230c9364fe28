// What a forwarded call costs: the same small GEMM through the drop-in and straight to cuBLAS, in turns.
// Usage: tilewright run --store "" -- benchmark_forward_cost
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

template <class Call>
double call_us(const Call& call) {
  constexpr int kCalls = 100;  // too few to fill the launch queue
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kCalls; ++i) {
    if (call() != CUBLAS_STATUS_SUCCESS) std::abort();
  }
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / kCalls;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

template <class Function, class... Args>
void compare(const std::string& library, const char* name, Function* preloaded, Args... arguments) {
  void* const loaded = dlopen((library + std::to_string(CUBLAS_VER_MAJOR)).c_str(), RTLD_LAZY);
  Dl_info behind{};  // `dlsym` itself gives a stub, which leads through the drop-in too
  dladdr(dlsym(loaded, name), &behind);
  auto* const real = reinterpret_cast<Function*>(behind.dli_saddr);
  std::vector<double> plain;
  std::vector<double> extra;
  for (int round = 0; round < 301; ++round) {
    plain.push_back(call_us([&] { return real(arguments...); }));
    extra.push_back(call_us([&] { return preloaded(arguments...); }) - plain.back());
  }
  std::printf("%s: %.2f us, and %.2f us more when forwarded\n", name, median(plain), median(extra));
}

}  // namespace

int main() {
  constexpr int kSize = 16;
  constexpr int kElements = kSize * kSize;
  const float one = 1;
  const float zero = 0;
  float* a = nullptr;
  cudaMalloc(&a, 2 * kElements * sizeof(float));
  float* const c = a + kElements;

  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  compare("libcublas.so.", "cublasSgemm_v2", cublasSgemm_v2, handle, CUBLAS_OP_N, CUBLAS_OP_N, kSize, kSize,
          kSize, &one, a, kSize, a, kSize, &zero, c, kSize);

  cublasLtHandle_t lt = nullptr;
  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtMatrixLayout_t layout = nullptr;
  cublasLtCreate(&lt);
  cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, kSize, kSize, kSize);
  compare("libcublasLt.so.", "cublasLtMatmul", cublasLtMatmul, lt, operation, &one, a, layout, a, layout,
          &zero, c, layout, c, layout, nullptr, nullptr, 0, nullptr);
}
