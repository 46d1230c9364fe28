// GEMM and GEMMT as plain loops in one work-item, for products that take less time than their launch.
// Every option is an argument, so one build serves them all.
#include "portable/epilogue.h"

#define OPTION_TRANS_A 1
#define OPTION_CONJ_A 2
#define OPTION_TRANS_B 4
#define OPTION_CONJ_B 8
#define OPTION_LOWER 16
#define OPTION_UPPER 32

FUNCTION Value factor_at(GLOBAL const Value* matrix, Index ld, Index row, Index column, bool transposed,
                         bool conjugated) {
  const Value stored = matrix[transposed ? column + row * ld : row + column * ld];
  return conjugated ? conjugate(stored) : stored;
}

KERNEL(1)
direct_gemm(EPILOGUE_PARAMETERS, Index m, Index n, Index k, Index batch, MATRIX(a), MATRIX(b),
            Index options) {
  for (Index entry = 0; entry < batch; ++entry) {
    const Epilogue epilogue = epilogue_of(entry);
    GLOBAL const Value* left = matrix_at(const Value, a, entry);
    GLOBAL const Value* right = matrix_at(const Value, b, entry);
    for (Index column = 0; column < n; ++column) {
      const Index end = options & OPTION_UPPER ? column + 1 : m;
      for (Index row = options & OPTION_LOWER ? column : 0; row < end; ++row) {
        Value sum = ZERO;
        for (Index p = 0; p < k; ++p) {
          sum = multiply_add(
              factor_at(left, ld_of(a), row, p, options & OPTION_TRANS_A, options & OPTION_CONJ_A),
              factor_at(right, ld_of(b), p, column, options & OPTION_TRANS_B, options & OPTION_CONJ_B), sum);
        }
        store_result(&epilogue, sum, row, column);
      }
    }
  }
}
