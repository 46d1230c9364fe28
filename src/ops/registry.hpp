#pragma once

/// Every operation, as X(folder, its operations...). The order is that of the C API's `tw_op`, so a new line
/// goes at the end. `docs/architecture.md` says what a folder defines.
// clang-format off
#define TW_OPERATIONS(X)                              \
  X(gemm, gemm, gemmt)                                \
  X(symmetric, symm, hemm, syrk, herk, syr2k, her2k)  \
  X(triangular, trmm, trsm, trtri)                    \
  X(cholesky, potrf, potrs, posv)                     \
  X(lu, getrf, getrs, getri, gesv)                    \
  X(inverse, matinv)
// clang-format on
