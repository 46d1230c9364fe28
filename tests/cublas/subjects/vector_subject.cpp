// Calls cuBLAS's routines of levels 1 and 2 under both pointer modes, and prints what they give. The data are
// small integers, so every right library prints the same.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int kOrder = 300;
constexpr int kRoom = 3 * kOrder * kOrder;

template <class T>
T* on_device(const std::vector<T>& values) {
  T* memory = nullptr;
  cudaMalloc(&memory, values.size() * sizeof(T));
  cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
  return memory;
}

double* integers(unsigned seed) {
  std::vector<double> values(kRoom);
  for (double& value : values) value = rand_r(&seed) % 5 - 2;
  return on_device(values);
}

void report(const char* name, cublasStatus_t status, const double* result, int count) {
  std::vector<double> values(count);
  cudaMemcpy(values.data(), result, count * sizeof(double), cudaMemcpyDefault);
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i] * (1 + i % 7);
  std::printf("%s %d %.13g\n", name, status, sum);
}

cuDoubleComplex* pairs(double* values) { return reinterpret_cast<cuDoubleComplex*>(values); }

/// `scalars` and `result` are where the handle's pointer mode wants them.
void call_each(cublasHandle_t h, double* scalars, double* result) {
  constexpr int n = kOrder;
  double* const a = integers(1);
  double* const x = integers(2);
  double* const y = integers(3);
  const double* const alpha = scalars;
  const double* const beta = scalars + 2;
  report("gemv", cublasDgemv(h, CUBLAS_OP_T, n, 20, alpha, a, n, x, -2, beta, y, 3), y, kRoom);
  report("strided",
         cublasDgemvStridedBatched(h, CUBLAS_OP_N, 9, 7, alpha, a, 10, 70, x, 1, 0, beta, y, 1, 9, 50), y,
         kRoom);
  report("batched",
         cublasDgemvBatched(h, CUBLAS_OP_N, 9, 7, alpha, on_device<double*>({a, a + 1}), 10,
                            on_device<double*>({x + 3, x}), 1, beta, on_device<double*>({y + 50, y}), 2, 2),
         y, kRoom);
  report("symv", cublasDsymv(h, CUBLAS_FILL_MODE_UPPER, n, alpha, a, n, x, 1, beta, y, 1), y, kRoom);
  report("hemv",
         cublasZhemv(h, CUBLAS_FILL_MODE_LOWER, n, pairs(scalars), pairs(a), n, pairs(x), 1,
                     pairs(scalars) + 1, pairs(y), 1),
         y, kRoom);
  report("axpy", cublasDaxpy(h, kRoom, alpha, x, 1, y, 1), y, kRoom);
  report("dot", cublasDdot(h, kRoom, x, 1, y, 1, result), result, 1);
  report("dotc", cublasZdotc(h, n, pairs(x), 1, pairs(y), -1, pairs(result)), result, 2);
  report("nrm2", cublasDnrm2(h, kRoom, x, 1, result), result, 1);
  report("trsv", cublasDtrsv(h, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, CUBLAS_DIAG_UNIT, 20, a, n, x, 1), x,
         20);
  report("ger", cublasDger(h, n, 50, alpha, y, 1, y + n, 2, a, n), a, kRoom);
  report("gemv_64", cublasDgemv_64(h, CUBLAS_OP_N, n, 20, alpha, a, n, x, 2, beta, y, -3), y, kRoom);
  report("dot_64", cublasDdot_64(h, n, a, 3, a + 1, -2, result), result, 1);
  report("bad", cublasDgemv(h, CUBLAS_OP_N, n, n, alpha, a, n, x, 0, beta, y, 1), y, kRoom);
}

}  // namespace

int main() {
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  std::vector<double> numbers = {2, 1, -1, 3, 0, 0};
  call_each(handle, numbers.data(), &numbers[4]);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  double* const copy = on_device(numbers);
  call_each(handle, copy, copy + 4);
}
