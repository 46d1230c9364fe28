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

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TW_GEMV_OF(T, stride_a, stride_x, stride_y)                             \
  .op = Op::gemv, .trans = trans, .m = m, .n = n, .alpha = alpha, .beta = beta, \
  .a = {a, kTypeOf<T>, lda, stride_a}, .x = {x, kTypeOf<T>, incx, stride_x},    \
  .y = {y, kTypeOf<T>, incy, stride_y}

#define TW_ROUTINES_OF_ANY_TYPE(L, T)                                                                       \
  TW_EXPORT cublasStatus_t cublas##L##gemv_v2(cublasHandle_t handle, cublasOperation_t trans, int m, int n, \
                                              const T* alpha, const T* a, int lda, const T* x, int incx,    \
                                              const T* beta, T* y, int incy) {                              \
    return serve(Vectors{TW_GEMV_OF(T, 0, 0, 0)}, handle, trans, m, n, alpha, a, lda, x, incx, beta, y,     \
                 incy);                                                                                     \
  }                                                                                                         \
  TW_EXPORT cublasStatus_t cublas##L##gemvBatched(                                                          \
      cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T* alpha, const T* const* a,      \
      int lda, const T* const* x, int incx, const T* beta, T* const* y, int incy, int batch) {              \
    const Vectors request{TW_GEMV_OF(T, 0, 0, 0), .batch = batch, .tables = true};                          \
    return serve(request, handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy, batch);               \
  }                                                                                                         \
  TW_EXPORT cublasStatus_t cublas##L##gemvStridedBatched(                                                   \
      cublasHandle_t handle, cublasOperation_t trans, int m, int n, const T* alpha, const T* a, int lda,    \
      long long stride_a, const T* x, int incx, long long stride_x, const T* beta, T* y, int incy,          \
      long long stride_y, int batch) {                                                                      \
    const Vectors request{TW_GEMV_OF(T, stride_a, stride_x, stride_y), .batch = batch};                     \
    return serve(request, handle, trans, m, n, alpha, a, lda, stride_a, x, incx, stride_x, beta, y, incy,   \
                 stride_y, batch);                                                                          \
  }                                                                                                         \
  TW_EXPORT cublasStatus_t cublas##L##trsv_v2(cublasHandle_t handle, cublasFillMode_t uplo,                 \
                                              cublasOperation_t trans, cublasDiagType_t diag, int n,        \
                                              const T* a, int lda, T* x, int incx) {                        \
    const Vectors request{.op = Op::trsv,                                                                   \
                          .trans = trans,                                                                   \
                          .uplo = uplo,                                                                     \
                          .diag = diag,                                                                     \
                          .n = n,                                                                           \
                          .a = {a, kTypeOf<T>, lda},                                                        \
                          .x = {x, kTypeOf<T>, incx}};                                                      \
    return serve(request, handle, uplo, trans, diag, n, a, lda, x, incx);                                   \
  }                                                                                                         \
  TW_EXPORT cublasStatus_t cublas##L##axpy_v2(cublasHandle_t handle, int n, const T* alpha, const T* x,     \
                                              int incx, T* y, int incy) {                                   \
    const Vectors request{                                                                                  \
        .op = Op::axpy, .n = n, .alpha = alpha, .x = {x, kTypeOf<T>, incx}, .y = {y, kTypeOf<T>, incy}};    \
    return serve(request, handle, n, alpha, x, incx, y, incy);                                              \
  }

#define TW_SYMV(L, name, T)                                                                                \
  TW_EXPORT cublasStatus_t cublas##L##name##_v2(cublasHandle_t handle, cublasFillMode_t uplo, int n,       \
                                                const T* alpha, const T* a, int lda, const T* x, int incx, \
                                                const T* beta, T* y, int incy) {                           \
    const Vectors request{.op = Op::name,                                                                  \
                          .uplo = uplo,                                                                    \
                          .n = n,                                                                          \
                          .alpha = alpha,                                                                  \
                          .beta = beta,                                                                    \
                          .a = {a, kTypeOf<T>, lda},                                                       \
                          .x = {x, kTypeOf<T>, incx},                                                      \
                          .y = {y, kTypeOf<T>, incy}};                                                     \
    return serve(request, handle, uplo, n, alpha, a, lda, x, incx, beta, y, incy);                         \
  }

#define TW_GER_AND_DOT(L, ger, dot, T)                                                                      \
  TW_EXPORT cublasStatus_t cublas##L##ger##_v2(cublasHandle_t handle, int m, int n, const T* alpha,         \
                                               const T* x, int incx, const T* y, int incy, T* a, int lda) { \
    const Vectors request{.op = Op::ger,                                                                    \
                          .m = m,                                                                           \
                          .n = n,                                                                           \
                          .alpha = alpha,                                                                   \
                          .a = {a, kTypeOf<T>, lda},                                                        \
                          .x = {x, kTypeOf<T>, incx},                                                       \
                          .y = {y, kTypeOf<T>, incy}};                                                      \
    return serve(request, handle, m, n, alpha, x, incx, y, incy, a, lda);                                   \
  }                                                                                                         \
  TW_EXPORT cublasStatus_t cublas##L##dot##_v2(cublasHandle_t handle, int n, const T* x, int incx,          \
                                               const T* y, int incy, T* result) {                           \
    const Vectors request{                                                                                  \
        .op = Op::dot, .n = n, .x = {x, kTypeOf<T>, incx}, .y = {y, kTypeOf<T>, incy}, .result = result};   \
    return serve_reduction(request, handle, n, x, incx, y, incy, result);                                   \
  }

#define TW_NRM2(L, T, Real)                                                                       \
  TW_EXPORT cublasStatus_t cublas##L##nrm2_v2(cublasHandle_t handle, int n, const T* x, int incx, \
                                              Real* result) {                                     \
    const Vectors request{.op = Op::nrm2, .n = n, .x = {x, kTypeOf<T>, incx}, .result = result};  \
    return serve_reduction(request, handle, n, x, incx, result);                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

TW_ROUTINES_OF_ANY_TYPE(S, float)
TW_ROUTINES_OF_ANY_TYPE(D, double)
TW_ROUTINES_OF_ANY_TYPE(C, cuComplex)
TW_ROUTINES_OF_ANY_TYPE(Z, cuDoubleComplex)

TW_SYMV(S, symv, float)
TW_SYMV(D, symv, double)
TW_SYMV(C, hemv, cuComplex)
TW_SYMV(Z, hemv, cuDoubleComplex)

TW_GER_AND_DOT(S, ger, dot, float)
TW_GER_AND_DOT(D, ger, dot, double)
TW_GER_AND_DOT(C, geru, dotu, cuComplex)
TW_GER_AND_DOT(C, gerc, dotc, cuComplex)
TW_GER_AND_DOT(Z, geru, dotu, cuDoubleComplex)
TW_GER_AND_DOT(Z, gerc, dotc, cuDoubleComplex)

TW_NRM2(S, float, float)
TW_NRM2(D, double, double)
TW_NRM2(Sc, cuComplex, float)
TW_NRM2(Dz, cuDoubleComplex, double)

}  // namespace tw::cublas
