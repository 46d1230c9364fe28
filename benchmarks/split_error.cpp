// The error of f32 GEMM under `math=split` beside that of cuBLAS's SGEMM, both against cuBLAS's DGEMM.
// Usage: benchmark_split_error [SIZE]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <tilewright/tilewright.hpp>

#include "gpu.hpp"

namespace {

std::vector<double> f64_product(cublasHandle_t cublas, int n, const std::vector<double>& a,
                                const std::vector<double>& b) {
  const DeviceArray<double> left(a), right(b), product(a.size());
  const double one = 1, zero = 0;
  check(cublasDgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, left.get(), n, right.get(), n, &zero,
                    product.get(), n));
  return product.values();
}

std::vector<double> magnitudes(const std::vector<float>& values) {
  std::vector<double> result(values.size());
  std::ranges::transform(values, result.begin(), [](float x) { return std::abs(x); });
  return result;
}

/// In units of 2^-24 times an element's sum of |a| |b|.
struct Errors {
  double mean = 0;  ///< The root mean square.
  double worst = 0;
};

Errors errors_of(const std::vector<float>& result, const std::vector<double>& exact,
                 const std::vector<double>& scale) {
  Errors errors;
  for (std::size_t i = 0; i < result.size(); ++i) {
    const double error = std::abs(result[i] - exact[i]) / scale[i] * 0x1p24;
    errors.mean += error * error;
    errors.worst = std::max(errors.worst, error);
  }
  errors.mean = std::sqrt(errors.mean / static_cast<double>(result.size()));
  return errors;
}

}  // namespace

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::stoi(argv[1]) : 4096;
  const auto cublas = open_cublas();
  const tilewright::Handle handle = tilewright::Handle::cuda();
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  const std::pair<const char*, std::function<float()>> inputs[] = {
      {"uniform", [&] { return uniform(random); }},
      {"positive", [&] { return std::abs(uniform(random)); }},
      {"cancelling", [&] { return std::copysign(1 + uniform(random) / 1024, uniform(random)); }},
      {"wide exponent", [&] { return std::ldexp(uniform(random), static_cast<int>(random() % 81) - 40); }}};

  std::printf("%-14s %11s %11s %11s %11s\n", "inputs", "split, rms", "SGEMM, rms", "split, max",
              "SGEMM, max");
  for (const auto& [name, draw] : inputs) {
    std::vector<float> a(std::size_t{1} * n * n), b(a.size());
    std::ranges::generate(a, draw);
    std::ranges::generate(b, draw);
    const std::vector<double> exact =
        f64_product(cublas.get(), n, {a.begin(), a.end()}, {b.begin(), b.end()});
    const std::vector<double> scale = f64_product(cublas.get(), n, magnitudes(a), magnitudes(b));

    const DeviceArray<float> left(a), right(b), product(a.size());
    tw_call call = tilewright::gemm(TW_F32, n, n, n, tilewright::matrix(left.get(), n),
                                    tilewright::matrix(right.get(), n), tilewright::matrix(product.get(), n));
    call.math = TW_MATH_SPLIT;
    handle.execute(call);
    const Errors split = errors_of(product.values(), exact, scale);

    const float one = 1, zero = 0;
    check(cublasSgemm(cublas.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, left.get(), n, right.get(), n,
                      &zero, product.get(), n));
    const Errors sgemm = errors_of(product.values(), exact, scale);
    std::printf("%-14s %11.3f %11.3f %11.2f %11.2f\n", name, split.mean, sgemm.mean, split.worst,
                sgemm.worst);
  }
}
