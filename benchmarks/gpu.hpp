// The CUDA runtime and cuBLAS, as the benchmarks use them.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

inline auto open_cublas() {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  return std::unique_ptr<cublasContext, decltype(&cublasDestroy)>(handle, cublasDestroy);
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) : count_(count) {
    T* data = nullptr;
    check(cudaMalloc(&data, count * sizeof(T)));
    data_.reset(data);
    check(cudaMemset(data, 0, count * sizeof(T)));
  }

  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    check(cudaMemcpy(get(), values.data(), count_ * sizeof(T), cudaMemcpyDefault));
  }

  T* get() const { return data_.get(); }

  std::vector<T> values() const {
    std::vector<T> values(count_);
    check(cudaMemcpy(values.data(), get(), count_ * sizeof(T), cudaMemcpyDefault));
    return values;
  }

 private:
  std::size_t count_;
  std::unique_ptr<T, decltype(&cudaFree)> data_{nullptr, cudaFree};
};
