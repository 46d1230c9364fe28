#pragma once

#include <cublasLt.h>

#include "cublas/core/forwarded_calls.hpp"

namespace tw::cublas {

/// The descriptors are opaque, so the library that made them reads them.
struct LtReaders {
  decltype(cublasLtMatmulDescGetAttribute)* operation = nullptr;
  decltype(cublasLtMatrixLayoutGetAttribute)* layout = nullptr;
};

struct LtOperand {
  const void* data = nullptr;
  cublasLtMatrixLayout_t layout = nullptr;
};

/// No descriptor is null.
struct LtMatmul {
  cublasLtMatmulDesc_t operation = nullptr;
  const void* alpha = nullptr;
  LtOperand a;
  LtOperand b;
  const void* beta = nullptr;
  LtOperand c;
  LtOperand d;
};

/// Reads as few attributes as it can, since every forwarded call pays for them.
Sketch sketch_of(const LtMatmul& matmul, const LtReaders& readers);
/// Reads only what decides the Call.
std::optional<Translation> translate(const LtMatmul& matmul, const LtReaders& readers);
/// Reads the rest, before a translated call is taken: any rare option rules that out.
Refusal objection_to(const LtMatmul& matmul, const LtReaders& readers, const Problem& problem);

}  // namespace tw::cublas
