// The host's time for a process's first call, and for a repeated one beside cuBLAS's.
// Run it twice on one store: the first run compiles, and the second does not.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <tilewright/tilewright.hpp>

#include "gpu.hpp"

namespace {

template <class Work>
double host_us(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

/// Bursts are short, so that the driver's queue never fills and the host never waits for the GPU.
template <class Call>
double repeated_us(Call call) {
  constexpr int kBurst = 100;
  std::vector<double> samples(31);
  for (double& sample : samples) {
    sample = host_us([&] {
      for (int i = 0; i < kBurst; ++i) call();
    });
    check(cudaDeviceSynchronize());
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2] / kBurst;
}

struct Shape {
  const char* type_name;
  tw_type type;
  cudaDataType cuda_type;
  int m, n, k;
};

}  // namespace

int main() {
  const DeviceArray<float> a(4096UL * 4096), b(4096UL * 4096), c(4096UL * 4096);
  check(cudaDeviceSynchronize());
  const auto cublas = open_cublas();
  std::printf("%-22s %14s %12s %12s\n", "TN", "first call, ms", "repeat, us", "cuBLAS, us");
  for (const Shape& s : {Shape{"f32", TW_F32, CUDA_R_32F, 256, 256, 256},
                         {"bf16", TW_BF16, CUDA_R_16BF, 1024, 1024, 1024},
                         {"bf16", TW_BF16, CUDA_R_16BF, 4096, 16, 4096},
                         {"f16", TW_F16, CUDA_R_16F, 64, 64, 65536}}) {
    tw_call call = tilewright::gemm(s.type, s.m, s.n, s.k, tilewright::matrix(a.get(), s.k),
                                    tilewright::matrix(b.get(), s.k), tilewright::matrix(c.get(), s.m));
    call.trans_a = TW_TRANS;
    std::unique_ptr<tilewright::Handle> handle;
    const double first_us = host_us([&] {
      handle = std::make_unique<tilewright::Handle>(tilewright::Handle::cuda());
      handle->execute(call);
      check(cudaDeviceSynchronize());
    });
    const double ours = repeated_us([&] { handle->execute(call); });
    const double theirs = repeated_us([&] {
      const float one = 1, zero = 0;
      check(cublasGemmEx(cublas.get(), CUBLAS_OP_T, CUBLAS_OP_N, s.m, s.n, s.k, &one, a.get(), s.cuda_type,
                         s.k, b.get(), s.cuda_type, s.k, &zero, c.get(), s.cuda_type, s.m, CUBLAS_COMPUTE_32F,
                         CUBLAS_GEMM_DEFAULT));
    });
    std::printf("%-4s %5d %5d %5d %14.1f %12.2f %12.2f\n", s.type_name, s.m, s.n, s.k, first_us / 1e3, ours,
                theirs);
  }
}
