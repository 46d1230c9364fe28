#pragma once

#if defined(TILEWRIGHT_WITH_CUDA) && __has_include(<cublasLt.h>)
#define TILEWRIGHT_WITH_CUBLAS

#include <cublasLt.h>

#include "measure/peers/blas.hpp"

namespace tw::peers {

/// What NVIDIA recommends for Hopper.
constexpr Index kCublasWorkspaceBytes = 32 * kMiB;

/// libcublas or libcublasLt, of the major release whose headers we were built with.
SharedLibrary open_cublas_library(std::string_view stem);
/// Throws TW_UNSUPPORTED for a case that cuBLAS lacks.
void check_cublas(cublasStatus_t status);

cudaDataType cuda_type(Type type);
cublasComputeType_t compute_type(Type type);
inline cublasOperation_t cublas_operation(Trans trans) { return static_cast<cublasOperation_t>(trans); }

inline void* device_pointer(const Address& address) {
  return address.base == nullptr ? nullptr : static_cast<char*>(address.base) + address.offset;
}

/// Alpha and beta in host memory, in the accumulator's type.
struct HostScalars {
  HostScalars(const Problem& p, const Arguments& arguments)
      : alpha(tw::bind(alpha_argument(p), arguments).value),
        beta(tw::bind(beta_argument(p), arguments).value) {}

  alignas(16) std::array<std::byte, 16> alpha;
  alignas(16) std::array<std::byte, 16> beta;
};

/// The device's context must be current for every use of this, and of its contestants.
class CublasLt {
 public:
  virtual ~CublasLt() = default;
  /// The first 16 ways that it suggests for a GEMM.
  virtual std::vector<Contestant> suggestions(const Problem& problem) = 0;
};
std::unique_ptr<CublasLt> open_cublas_lt(Buffer workspace);

}  // namespace tw::peers

#endif
