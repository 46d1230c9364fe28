// A library that computes QR, eigenvalues and the SVD in f64. Each word is a routine to call, an order, or
// the two jobs of GESVD. With LINKS_REPORT it is linked to the function that gives Jacobi's sweeps.
#include <cusolverDn.h>
#include <dlfcn.h>

#include <cstdio>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "at.hpp"

extern "C" void follow(std::span<char*> words) {
  constexpr At kStream{0x50}, kParams{0x60}, kJacobi{0x70}, kInfo{0x700}, kX{0x900};
  constexpr At kA{0x1000000}, kU{0x2000000}, kV{0x3000000}, kWork{0x4000000};
  constexpr auto kUpper = CUBLAS_FILL_MODE_UPPER;
  constexpr auto kVectors = CUSOLVER_EIG_MODE_VECTOR;
  constexpr auto kF64 = CUDA_R_64F;
  constexpr int kBatch = 100;
  constexpr int kBytes = 32 << 20;
  constexpr int kWords = kBytes / 8;
  cusolverDnHandle_t solver = nullptr;
  cublasHandle_t blas = nullptr;
  cusolverDnCreate(&solver);
  cublasCreate(&blas);
  cusolverDnSetStream(solver, kStream);
  cublasSetStream(blas, kStream);

  int m = 24;
  std::string jobs = "SS";
  const auto factor_batch = [&] {
    int info = 77;
    const int status = cublasDgeqrfBatched(blas, m, 20, kA, 26, kX, &info, kBatch);
    std::printf("info %d\n", info);
    return status;
  };
  const auto print_sweeps = [&] {
    int sweeps = 77;
#ifdef LINKS_REPORT
    const int status = cusolverDnXsyevjGetSweeps(solver, kJacobi, &sweeps);
#else
    void* const get = dlsym(RTLD_DEFAULT, "cusolverDnXsyevjGetSweeps");
    const int status = reinterpret_cast<decltype(&cusolverDnXsyevjGetSweeps)>(get)(solver, kJacobi, &sweeps);
#endif
    std::printf("sweeps %d\n", sweeps);
    return status;
  };
  const std::map<std::string, std::function<int()>> actions = {
    {"geqrf", [&] { return cusolverDnDgeqrf(solver, m, 20, kA, 26, kX, kWork, kWords, kInfo); }},
    {"Xgeqrf",
     [&] {
       return cusolverDnXgeqrf(solver, kParams, m, 20, kF64, kA, 26, kF64, kX, kF64, kWork, kBytes, nullptr,
                               0, kInfo);
     }},
    {"geqrfBatched", factor_batch},
    {"orgqr", [&] { return cusolverDnDorgqr(solver, m, 20, 18, kA, 26, kX, kWork, kWords, kInfo); }},
    {"ormqr",
     [&] {
       return cusolverDnDormqr(solver, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, m, 3, 18, kA, 26, kX, kU, 28, kWork,
                               kWords, kInfo);
     }},
    {"syevd",
     [&] { return cusolverDnDsyevd(solver, kVectors, kUpper, m, kA, 26, kX, kWork, kWords, kInfo); }},
    {"Xsyevd",
     [&] {
       return cusolverDnXsyevd(solver, kParams, CUSOLVER_EIG_MODE_NOVECTOR, kUpper, m, kF64, kA, 26, kF64, kX,
                               kF64, kWork, kBytes, nullptr, 0, kInfo);
     }},
#if CUSOLVER_VERSION >= 11701
    {"XsyevBatched",
     [&] {
       return cusolverDnXsyevBatched(solver, kParams, kVectors, kUpper, m, kF64, kA, 26, kF64, kX, kF64,
                                     kWork, kBytes, nullptr, 0, kInfo, kBatch);
     }},
#endif
    {"syevj",
     [&] {
       return cusolverDnDsyevj(solver, kVectors, kUpper, m, kA, 26, kX, kWork, kWords, kInfo, kJacobi);
     }},
    {"syevjBatched",
     [&] {
       return cusolverDnDsyevjBatched(solver, kVectors, kUpper, m, kA, 26, kX, kWork, kWords, kInfo, kJacobi,
                                      kBatch);
     }},
    {"sygvj",
     [&] {
       return cusolverDnDsygvj(solver, CUSOLVER_EIG_TYPE_1, kVectors, kUpper, m, kA, 26, kU, 28, kX, kWork,
                               kWords, kInfo, kJacobi);
     }},
    {"gesvd",
     [&] {
       return cusolverDnDgesvd(solver, jobs[0], jobs[1], m, 20, kA, 26, kX, kU, 28, kV, 30, kWork, kWords,
                               nullptr, kInfo);
     }},
    {"Xgesvd",
     [&] {
       return cusolverDnXgesvd(solver, kParams, 'A', 'S', m, 20, kF64, kA, 26, kF64, kX, kF64, kU, 28, kF64,
                               kV, 30, kF64, kWork, kBytes, nullptr, 0, kInfo);
     }},
    {"gesvdj",
     [&] {
       return cusolverDnDgesvdj(solver, kVectors, 1, m, 29, kA, 26, kX, kU, 28, kV, 30, kWork, kWords, kInfo,
                                kJacobi);
     }},
    {"gesvdjBatched",
     [&] {
       return cusolverDnDgesvdjBatched(solver, kVectors, m, 20, kA, 26, kX, kU, 28, kV, 30, kWork, kWords,
                                       kInfo, kJacobi, kBatch);
     }},
    {"loose", [&] { return cusolverDnXsyevjSetTolerance(kJacobi, 1e-7); }},
    {"tight", [&] { return cusolverDnXsyevjSetTolerance(kJacobi, 0x1p-52); }},
    {"hurried", [&] { return cusolverDnXsyevjSetMaxSweeps(kJacobi, 3); }},
    {"unsorted", [&] { return cusolverDnXsyevjSetSortEig(kJacobi, 0); }},
    {"destroy", [&] { return cusolverDnDestroySyevjInfo(kJacobi); }},
    {"sweeps", print_sweeps}
  };

  for (const std::string word : words) {
    if (actions.contains(word)) {
      if (const int status = actions.at(word)(); status != 0) std::printf("status %d\n", status);
    } else if (std::isupper(word[0]) != 0) {
      jobs = word;
    } else {
      m = std::stoi(word);
    }
  }
}
