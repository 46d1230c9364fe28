// A library that factors and solves in f64. Each word is a routine to call, or a change to its arguments.
#include <cusolverDn.h>

#include <cstdio>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "at.hpp"

extern "C" void follow(std::span<char*> words) {
  constexpr At kStream{0x50}, kParams{0x60}, kA{0x1000000}, kWork{0x4000000}, kInfo{0x700};
  constexpr auto kUpper = CUBLAS_FILL_MODE_UPPER;
  constexpr auto kF64 = CUDA_R_64F;
  constexpr int kBatch = 100;
  constexpr int kBytes = 32 << 20;
  cusolverDnHandle_t solver = nullptr;
  cublasHandle_t blas = nullptr;
  cusolverDnCreate(&solver);
  cublasCreate(&blas);
  cusolverDnSetStream(solver, kStream);
  cublasSetStream(blas, kStream);

  int n = 24;
  At b{0x3000000};
  At pivots{0x800};
  const auto lda = [&] { return n + 2; };
  const auto ldb = [&] { return n + 4; };
  const auto solve_batch = [&] {
    int info = 77;
    const int status =
        cublasDgetrsBatched(blas, CUBLAS_OP_T, n, 3, kA, lda(), pivots, b, ldb(), &info, kBatch);
    std::printf("info %d\n", info);
    return status;
  };
  const std::map<std::string, std::function<int()>> actions = {
      {"potrf", [&] { return cusolverDnDpotrf(solver, kUpper, n, kA, lda(), kWork, kBytes / 8, kInfo); }},
      {"potrs", [&] { return cusolverDnDpotrs(solver, kUpper, n, 3, kA, lda(), b, ldb(), kInfo); }},
      {"potrfBatched", [&] { return cusolverDnDpotrfBatched(solver, kUpper, n, kA, lda(), kInfo, kBatch); }},
      {"potrsBatched",
       [&] { return cusolverDnDpotrsBatched(solver, kUpper, n, 1, kA, lda(), b, ldb(), kInfo, kBatch); }},
      {"getrf", [&] { return cusolverDnDgetrf(solver, n, 20, kA, lda(), kWork, pivots, kInfo); }},
      {"getrs",
       [&] { return cusolverDnDgetrs(solver, CUBLAS_OP_T, n, 3, kA, lda(), pivots, b, ldb(), kInfo); }},
      {"Xpotrf",
       [&] {
         return cusolverDnXpotrf(solver, kParams, kUpper, n, kF64, kA, lda(), kF64, kWork, kBytes, nullptr, 0,
                                 kInfo);
       }},
      {"Xpotrs",
       [&] {
         return cusolverDnXpotrs(solver, kParams, kUpper, n, 3, kF64, kA, lda(), kF64, b, ldb(), kInfo);
       }},
      {"Xgetrf",
       [&] {
         return cusolverDnXgetrf(solver, kParams, n, 20, kF64, kA, lda(), pivots, kF64, kWork, kBytes,
                                 nullptr, 0, kInfo);
       }},
      {"Xgetrs",
       [&] {
         return cusolverDnXgetrs(solver, kParams, CUBLAS_OP_T, n, 3, kF64, kA, lda(), pivots, kF64, b, ldb(),
                                 kInfo);
       }},
      {"getrfBatched", [&] { return cublasDgetrfBatched(blas, n, kA, lda(), pivots, kInfo, kBatch); }},
      {"getrsBatched", solve_batch},
      {"getriBatched",
       [&] { return cublasDgetriBatched(blas, n, kA, lda(), pivots, b, ldb(), kInfo, kBatch); }},
      {"matinvBatched", [&] { return cublasDmatinvBatched(blas, n, kA, lda(), b, ldb(), kInfo, kBatch); }},
      {"legacy", [&] { return cusolverDnSetAdvOptions(kParams, CUSOLVERDN_GETRF, CUSOLVER_ALG_1); }},
      {"default", [&] { return cusolverDnSetAdvOptions(kParams, CUSOLVERDN_GETRF, CUSOLVER_ALG_0); }},
      {"destroy", [&] { return cusolverDnDestroyParams(kParams); }}};

  for (const std::string word : words) {
    if (word == "unpivoted" || word == "pivoted") {
      pivots.address = word == "pivoted" ? 0x800 : 0;
    } else if (word == "aliased" || word == "apart") {
      b.address = word == "apart" ? 0x3000000 : kA.address;
    } else if (!actions.contains(word)) {
      n = std::stoi(word);
    } else if (const int status = actions.at(word)(); status != 0) {
      std::printf("status %d\n", status);
    }
  }
}
