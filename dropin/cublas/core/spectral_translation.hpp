#pragma once

#include "cublas/core/lapack_translation.hpp"

// From the arguments of cuSOLVER's eigenvalue and SVD routines to a checked Call.
namespace tw::cublas {

/// Which vectors are wanted, in the letters of LAPACK's GESVD: All, Some, Over A, or None. Eigenvectors count
/// as both left and right.
struct Jobs {
  int left = 'N';
  int right = 'N';
};

/// From `jobz`, a `cusolverEigMode_t`, and `econ`.
Jobs jobs_from(int mode, int economy = 1);

/// The SVD routines differ in the shapes that they accept. Jacobi's return V, and the standard ones V'.
enum class Driver : std::uint8_t { standard, jacobi, jacobi_batched };

/// A batch is packed: each matrix or vector starts where the last one's columns end.
struct Spectral {
  Op op = Op::syev;
  Driver driver = Driver::standard;
  Jobs jobs;
  cublasFillMode_t uplo = CUBLAS_FILL_MODE_LOWER;
  Index m = 0;
  Index n = 0;
  Operand a;
  Operand values;
  Operand u;
  Operand v;
  int* info = nullptr;
  Index batch = 1;
  std::optional<cudaDataType> compute;  ///< Only the X routines name one.
  Refusal refusal;                      ///< For what the routine's parameters ask.
};

/// Nothing for invalid arguments, which cuSOLVER reports in its own way, or for types that we lack.
std::optional<Translation> translate(const Spectral& call, SolverModes modes);

/// Whether singular vectors that are to lie apart from A start where it does, or where each other do.
bool shares_memory(const Spectral& call);

}  // namespace tw::cublas
