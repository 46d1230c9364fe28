// The routines of levels 1 and 2 in which iterative solvers spend their time. The header's declarations check
// the signatures.
#include "cublas/entry.hpp"

namespace tw::cublas {
namespace {

/// As `serve`, where the handle's pointer mode also says where a result goes.
template <class... Args>
cublasStatus_t serve_reduction(const Vectors& request, cublasHandle_t handle, Args... arguments) {
  const dropin::Target& target = dropin::current_target();
  const std::optional<Modes> modes = modes_of(handle, target);
  const auto place = [&](const Problem& /*problem*/) {
    Placement placement = placement_of(handle, target);
    if (modes.value_or(Modes{}).pointers == CUBLAS_POINTER_MODE_HOST) placement.host_result = request.result;
    return placement;
  };
  return take_or_forward(
      target.as<cublasStatus_t(cublasHandle_t, Args...)>(), request, [&] { return modes; }, place, handle,
      arguments...);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): they take types
#define TW_GEMV_OF(T, kOp, stride_a, stride_x, stride_y)                     \
  .op = kOp, .trans = trans, .m = m, .n = n, .alpha = alpha, .beta = beta,   \
  .a = {a, kTypeOf<T>, lda, stride_a}, .x = {x, kTypeOf<T>, incx, stride_x}, \
  .y = {y, kTypeOf<T>, incy, stride_y}

#define TW_SINGLE_GEMV(routine, Int, T, kOp)                                                                 \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n,             \
                                   const T* alpha, const T* a, Int lda, const T* x, Int incx, const T* beta, \
                                   T* y, Int incy) {                                                         \
    const Vectors request{TW_GEMV_OF(T, kOp, 0, 0, 0)};                                                      \
    return serve(request, handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy);                       \
  }

#define TW_BATCHED_GEMV(routine, Int, T, kOp)                                                               \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n,            \
                                   const T* alpha, const T* const* a, Int lda, const T* const* x, Int incx, \
                                   const T* beta, T* const* y, Int incy, Int batch) {                       \
    const Vectors request{TW_GEMV_OF(T, kOp, 0, 0, 0), .batch = batch, .tables = true};                     \
    return serve(request, handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, batch);               \
  }

#define TW_STRIDED_GEMV(routine, Int, T, kOp)                                                             \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n,          \
                                   const T* alpha, const T* a, Int lda, long long stride_a, const T* x,   \
                                   Int incx, long long stride_x, const T* beta, T* y, Int incy,           \
                                   long long stride_y, Int batch) {                                       \
    const Vectors request{TW_GEMV_OF(T, kOp, stride_a, stride_x, stride_y), .batch = batch};              \
    return serve(request, handle, trans, m, n, alpha, a, lda, stride_a, x, incx, stride_x, beta, y, incy, \
                 stride_y, batch);                                                                        \
  }

#define TW_TRSV(routine, Int, T, kOp)                                                                     \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, \
                                   cublasDiagType_t diag, Int n, const T* a, Int lda, T* x, Int incx) {   \
    const Vectors request{.op = kOp,                                                                      \
                          .trans = trans,                                                                 \
                          .uplo = uplo,                                                                   \
                          .diag = diag,                                                                   \
                          .n = n,                                                                         \
                          .a = {a, kTypeOf<T>, lda},                                                      \
                          .x = {x, kTypeOf<T>, incx}};                                                    \
    return serve(request, handle, uplo, trans, diag, n, a, lda, x, incx);                                 \
  }

#define TW_AXPY(routine, Int, T, kOp)                                                                        \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, Int n, const T* alpha, const T* x, Int incx, T* y, \
                                   Int incy) {                                                               \
    const Vectors request{                                                                                   \
        .op = kOp, .n = n, .alpha = alpha, .x = {x, kTypeOf<T>, incx}, .y = {y, kTypeOf<T>, incy}};          \
    return serve(request, handle, n, alpha, x, incx, y, incy);                                               \
  }

#define TW_SYMV(routine, Int, T, kOp)                                                                   \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, cublasFillMode_t uplo, Int n, const T* alpha, \
                                   const T* a, Int lda, const T* x, Int incx, const T* beta, T* y,      \
                                   Int incy) {                                                          \
    const Vectors request{.op = kOp,                                                                    \
                          .uplo = uplo,                                                                 \
                          .n = n,                                                                       \
                          .alpha = alpha,                                                               \
                          .beta = beta,                                                                 \
                          .a = {a, kTypeOf<T>, lda},                                                    \
                          .x = {x, kTypeOf<T>, incx},                                                   \
                          .y = {y, kTypeOf<T>, incy}};                                                  \
    return serve(request, handle, uplo, n, alpha, a, lda, x, incx, beta, y, incy);                      \
  }

#define TW_GER(routine, Int, T, kOp)                                                                \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, Int m, Int n, const T* alpha, const T* x, \
                                   Int incx, const T* y, Int incy, T* a, Int lda) {                 \
    const Vectors request{.op = kOp,                                                                \
                          .m = m,                                                                   \
                          .n = n,                                                                   \
                          .alpha = alpha,                                                           \
                          .a = {a, kTypeOf<T>, lda},                                                \
                          .x = {x, kTypeOf<T>, incx},                                               \
                          .y = {y, kTypeOf<T>, incy}};                                              \
    return serve(request, handle, m, n, alpha, x, incx, y, incy, a, lda);                           \
  }

#define TW_DOT(routine, Int, T, kOp)                                                                         \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, Int n, const T* x, Int incx, const T* y, Int incy, \
                                   T* result) {                                                              \
    const Vectors request{                                                                                   \
        .op = kOp, .n = n, .x = {x, kTypeOf<T>, incx}, .y = {y, kTypeOf<T>, incy}, .result = result};        \
    return serve_reduction(request, handle, n, x, incx, y, incy, result);                                    \
  }

#define TW_NRM2(routine, Int, T, Real)                                                                 \
  TW_EXPORT cublasStatus_t routine(cublasHandle_t handle, Int n, const T* x, Int incx, Real* result) { \
    const Vectors request{.op = Op::nrm2, .n = n, .x = {x, kTypeOf<T>, incx}, .result = result};       \
    return serve_reduction(request, handle, n, x, incx, result);                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

TW_EACH_TYPE(TW_SINGLE_GEMV, gemv_v2, Op::gemv)
TW_EACH_TYPE(TW_BATCHED_GEMV, gemvBatched, Op::gemv)
TW_EACH_TYPE(TW_STRIDED_GEMV, gemvStridedBatched, Op::gemv)
TW_EACH_TYPE(TW_TRSV, trsv_v2, Op::trsv)
TW_EACH_TYPE(TW_AXPY, axpy_v2, Op::axpy)

TW_REAL_TYPES(TW_SYMV, symv_v2, Op::symv)
TW_REAL_TYPES(TW_GER, ger_v2, Op::ger)
TW_REAL_TYPES(TW_DOT, dot_v2, Op::dot)
TW_COMPLEX_TYPES(TW_SYMV, hemv_v2, Op::hemv)
TW_COMPLEX_TYPES(TW_GER, geru_v2, Op::geru)
TW_COMPLEX_TYPES(TW_GER, gerc_v2, Op::gerc)
TW_COMPLEX_TYPES(TW_DOT, dotu_v2, Op::dotu)
TW_COMPLEX_TYPES(TW_DOT, dotc_v2, Op::dotc)

TW_BOTH_WIDTHS(TW_NRM2, cublasSnrm2_v2, float, float)
TW_BOTH_WIDTHS(TW_NRM2, cublasDnrm2_v2, double, double)
TW_BOTH_WIDTHS(TW_NRM2, cublasScnrm2_v2, cuComplex, float)
TW_BOTH_WIDTHS(TW_NRM2, cublasDznrm2_v2, cuDoubleComplex, double)

}  // namespace tw::cublas
