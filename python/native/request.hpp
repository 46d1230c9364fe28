#pragma once

#include <tilewright/tilewright.h>

#include <optional>
#include <vector>

#include "problem/call.hpp"
#include "step.hpp"

// What the Python package asks for. `_native.py` has the same structs.
namespace tw::python {

/// A batch of matrices with any strides, in elements.
struct Matrices {
  std::byte* data;
  Index batch, rows, columns;
  Index batch_stride, row_stride, column_stride;
  std::int32_t type;

  int element() const { return size_of(static_cast<Type>(type)); }
  /// The leading dimension, where BLAS can describe these in that layout.
  std::optional<Index> ld(tw_layout layout) const;
  /// Row-major, unless only column-major describes them.
  tw_layout layout() const;

  bool operator==(const Matrices&) const = default;
};

/// GEMM: out = a b. TRSM: out solves a out = b, or out a = b; on a GPU, it must hold b already.
struct Request {
  Matrices a, b, out;
  std::int32_t op, side, uplo, diag;
  std::int32_t gpu;  ///< The CUDA device that holds the data, or kHost.
  void* stream;
};
constexpr std::int32_t kHost = -1;

/// A factorization, a solve or an inverse, or a factorization and then one of those, in place. All is dense
/// and column-major. But on the host, where the factors are not wanted, `a` is only read and may have any
/// strides.
struct LapackRequest {
  Matrices a, b;
  std::byte* pivots;  ///< Of 32 bits, as `info` is.
  std::byte* info;
  std::int32_t factor, solve;  ///< Operations, or kNoStep.
  std::int32_t uplo, trans, gpu;
  void* stream;
};
constexpr std::int32_t kNoStep = -1;

/// A step of QR, of the eigenvalues or of the SVD.
struct StepRequest {
  Step step;
  Operands operands;
  std::int32_t gpu;
  void* stream;
};

/// Throws an Error for strides that BLAS cannot describe.
tw_call call_for(const Request& request);
/// A GEMM of one column or one row as a GEMV, and any other call as it is.
Call with_vectors(const Call& given);
/// One for each step, with dense matrices.
std::vector<tw_call> calls_for(const LapackRequest& request);

}  // namespace tw::python
