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
  X(inverse, matinv)                                  \
  X(vector, swap, scal, copy, axpy, rot, rotm, rotg, rotmg, dot, dotu, dotc, nrm2, asum, iamax,  \
    gemv, gbmv, symv, sbmv, spmv, hemv, hbmv, hpmv, trmv, tbmv, tpmv, trsv, tbsv, tpsv,          \
    ger, geru, gerc, syr, spr, her, hpr, syr2, spr2, her2, hpr2)                                 \
  X(qr, geqrf, orgqr, ormqr)                          \
  X(spectral, syev, gesvd)
// clang-format on
