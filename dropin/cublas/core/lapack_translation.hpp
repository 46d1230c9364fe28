#pragma once

#include "cublas/core/translation.hpp"

// From the arguments of cuSOLVER's routines, and of cuBLAS's batched factorizations, to a checked Call.
namespace tw::cublas {

/// A factorization, a solve or an inverse. Sizes and operands are named as in `tw_call`.
struct Lapack {
  Op op = Op::potrf;
  cublasSideMode_t side = CUBLAS_SIDE_LEFT;
  cublasFillMode_t uplo = CUBLAS_FILL_MODE_LOWER;
  cublasOperation_t trans = CUBLAS_OP_N;
  Index m = 0;
  Index n = 0;
  Index k = 0;
  Operand a;
  Operand b;
  Operand tau;
  const void* pivots = nullptr;
  bool wide_pivots = false;
  int* info = nullptr;
  Index batch = 1;
  bool tables = false;
  std::optional<cudaDataType> compute;  ///< Only the X routines name one.
};

/// The state of a cuSOLVER handle that bears on what a call means. Its determinism mode does not, since our
/// kernels give the same bits in every run.
struct SolverModes {
  bool is_default_math = true;
};

/// Nothing for invalid arguments, which the library reports in its own way, or for types that we lack.
std::optional<Translation> translate(const Lapack& lapack, Modes modes);
std::optional<Translation> translate(const Lapack& lapack, SolverModes modes);

/// Whether B may share memory with A. Of a batch, only the tables can be compared.
bool is_aliased(const Lapack& lapack);

}  // namespace tw::cublas
