// A library that uses cuBLAS, as a Python extension does. Each word is one thing to do.
#include <cublas_v2.h>

#include <cstdio>
#include <span>
#include <string>

namespace {

template <class Pointer>
Pointer address(std::size_t value) {
  return reinterpret_cast<Pointer>(value);
}

}  // namespace

extern "C" void follow(std::span<char*> words) {
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  float alpha = 2;
  float beta = 0;
  int n = 8;
  std::size_t b = 0x2000000;
  for (const std::string word : words) {
    if (word == "stream") {
      cublasSetStream(handle, address<cudaStream_t>(0x50));
    } else if (word == "workspace") {
      cublasSetWorkspace(handle, address<void*>(0x4000000), 32 << 20);
    } else if (word == "pedantic") {
      cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH);
    } else if (word == "default") {
      cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH);
    } else if (word.starts_with("alpha=")) {
      alpha = std::stof(word.substr(word.find('=') + 1));
    } else if (word == "accumulate" || word == "overwrite") {
      beta = word == "accumulate" ? 1 : 0;
    } else if (word == "large") {
      const auto a = address<float*>(0x10000000);
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 4096, 4096, 4096, &alpha, a, 4096, a, 4096, &beta,
                  address<float*>(0x30000000), 4096);
    } else if (word == "square" || word == "gram") {
      n = 16;
      if (word == "gram") b = 0x1000000;
    } else {
      const int k = std::stoi(word);
      const int m = k < 0 ? -1 : 16;
      const cublasStatus_t status =
          cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, m, n, k, &alpha, address<float*>(0x1000000), 16,
                      address<float*>(b), n, &beta, address<float*>(0x3000000), 20);
      if (status != CUBLAS_STATUS_SUCCESS) std::printf("status %d\n", status);
    }
  }
  cublasDestroy(handle);
}
