#pragma once

#include "blas/core/offloader.hpp"
#include "problem/call.hpp"

// One LAPACK operation on dense, column-major operands. The Python code has the same two structs.
namespace tw::python {

struct Step {
  std::int32_t op, type, uplo, trans_b, vectors;  ///< The C API's codes.
  Index m, n, k, batch;

  /// Throws an Error for a size that is too large.
  Problem problem() const;
};

/// Addresses that are aligned to 16 bytes on a GPU. Those that the operation lacks are null.
struct Operands {
  std::byte *a, *b, *d, *x, *pivots, *info, *scratch;

  Arguments on_device() const;
  std::vector<dropin::WholeOperand> on_host(const Problem& problem) const;
};

}  // namespace tw::python
