#pragma once

#include "measure/peers/cublas.hpp"

namespace tw::gemm {

/// The `cublasComputeType_t`: 32I, 32F_FAST_TF32, 64F or 32F.
inline int compute_type(Type type) {
  if (type == Type::i8) return 72;
  if (type == Type::tf32) return 77;
  return is_double(type) ? 70 : 68;
}

/// The first 16 algorithms that cuBLASLt suggests. None where the build found no header for it.
std::vector<Contestant> cublas_lt_routes(const Buffer& workspace, const Problem& problem);

}  // namespace tw::gemm
