#pragma once

#include "cublas/core/forwarded_calls.hpp"
#include "problem/columns.hpp"

// What the tests of translating share.
namespace tw::cublas {

inline constexpr float kTwo = 2;
inline constexpr float kZero = 0;
alignas(256) inline std::array<char, 1024> memory;

inline Gemm gemm_of(cudaDataType type) {
  return {CUBLAS_OP_T,
          CUBLAS_OP_N,
          24,
          8,
          40,
          &kTwo,
          {&memory[0], type, 40},
          {&memory[256], type, 40},
          &kZero,
          {&memory[512], type, 24}};
}

inline std::string outcome_of(const std::optional<Translation>& translation) {
  if (!translation) return "not understood";
  return translation->refusal.empty() ? describe(translation->call.problem) : "refused";
}

}  // namespace tw::cublas
