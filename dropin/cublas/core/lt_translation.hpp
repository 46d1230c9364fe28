#pragma once

#include <cublasLt.h>

#include "cublas/core/translation.hpp"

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

struct LtMatmul {
  cublasLtMatmulDesc_t operation = nullptr;
  const void* alpha = nullptr;
  LtOperand a;
  LtOperand b;
  const void* beta = nullptr;
  LtOperand c;
  LtOperand d;
};

/// Reads only what decides the Call, since every forwarded call pays for it.
std::optional<Translation> translate(const LtMatmul& matmul, const LtReaders& readers);
/// Reads the rest, before a translated call is taken: any rare option rules that out.
Refusal objection_to(const LtMatmul& matmul, const LtReaders& readers, const Problem& problem);

}  // namespace tw::cublas
