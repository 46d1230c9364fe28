// Levels 1 and 2 of Fortran BLAS on libclBLAS.so.2, to be preloaded into netlib's testers. clBLAS has no
// DSDOT or SDSDOT, which stay with the reference library.

#include <dlfcn.h>

#include <complex>
#include <string_view>

#include "call.hpp"

namespace netlib {
namespace {

using Int = const int*;
using Letter = const char*;

template <class... Values>
auto as_tuple(const std::tuple<Values...>& values) {
  return values;
}
auto as_tuple(const auto& value) { return std::tuple(value); }
auto flat(const auto&... parts) { return std::tuple_cat(as_tuple(parts)...); }

/// An unknown letter becomes a value that clBLAS does not have.
template <class Option>
Option option(Letter letter, std::string_view known) {
  return static_cast<Option>(std::min(known.find(*letter), size_t{3}));
}
clblasTranspose trans_of(Letter letter) { return option<clblasTranspose>(letter, "NTC"); }
int uplo_code(Letter letter) { return *letter == 'U' ? clblasUpper : *letter == 'L' ? clblasLower : 2; }

Shape triangle(Storage storage, Letter uplo, int n, int k, int ld) {
  return {storage, n, n, *uplo == 'L' ? k : 0, *uplo == 'L' ? 0 : k, ld};
}

float by_value(const float* x) { return *x; }
double by_value(const double* x) { return *x; }
FloatComplex by_value(const std::complex<float>* z) { return floatComplex(z->real(), z->imag()); }
DoubleComplex by_value(const std::complex<double>* z) { return doubleComplex(z->real(), z->imag()); }

/// The testers pass a length for each letter too, which the reference never reads.
template <class... Args>
std::function<void()> reference(const char* name, Args... args) {
  return [=] { reinterpret_cast<void (*)(Args...)>(dlsym(RTLD_NEXT, name))(args...); };
}

/// The testers also copy with an increment of 0, which clBLAS refuses. That goes an element at a time.
template <class T>
void copy(const auto& routine, int n, T* x, int incx, T* y, int incy) {
  if (incx == 0 || incy == 0) {
    const auto place = [n](int i, int inc) { return (inc < 0 ? i + 1 - n : i) * inc; };
    for (int i = 0; i < n; ++i) copy(routine, 1, x + place(i, incx), 1, y + place(i, incy), 1);
    return;
  }
  Call call;
  call.run(routine, flat(size_t(n), call.vector(x, n, incx), call.vector(y, n, incy)), [] {});
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EXPORT extern "C" __attribute__((visibility("default")))
#define LIST(...) __VA_ARGS__
/// The lists are in parentheses: the Fortran routine's parameters, their names, and clBLAS's arguments.
#define ROUTINE(name, clblas, parameters, names, arguments)             \
  EXPORT void name##_ parameters {                                      \
    Call call;                                                          \
    call.run(clblas, flat arguments, reference(#name "_", LIST names)); \
  }
/// `result` is 0 where clBLAS refuses an empty vector.
#define FUNCTION(Result, name, clblas, parameters, ...)                                              \
  EXPORT Result name##_ parameters {                                                                 \
    Call call;                                                                                       \
    Result result = 0;                                                                               \
    call.run(clblas, flat(size_t(*n), call.values(&result), __VA_ARGS__, session().scratch), [] {}); \
    return result;                                                                                   \
  }

#define X(count) call.vector(x, count, *incx)
#define Y(count) call.vector(y, count, *incy)
#define XY(T) T *x, Int incx, T *y, Int incy
#define SQUARE call.order(), clblasUplo(uplo_code(uplo)), size_t(*n)
#define TRIANGLE \
  call.order(), clblasUplo(uplo_code(uplo)), trans_of(trans), option<clblasDiag>(diag, "UN"), size_t(*n)
#define FULL call.matrix(a, triangle(Storage::full, uplo, *n, *n, *lda))
#define BAND call.matrix(a, triangle(Storage::band, uplo, *n, *k, *lda))
#define PACKED call.packed(a, triangle(Storage::packed, uplo, *n, *n, *n))
#define PRODUCT(A, columns, rows) by_value(alpha), A, X(columns), by_value(beta), Y(rows)
#define GENERAL_PRODUCT(...) \
  PRODUCT(call.matrix(a, {__VA_ARGS__, *lda}), *trans == 'N' ? *n : *m, *trans == 'N' ? *m : *n)

#define SCAL(name, clblas, T, Factor)                                                  \
  ROUTINE(name, clblas, (Int n, Factor * alpha, T * x, Int incx), (n, alpha, x, incx), \
          (size_t(*n), by_value(alpha), X(*n)))
#define NORM(Result, name, clblas, T) FUNCTION(Result, name, clblas, (Int n, T * x, Int incx), X(*n))
#define DOT(name, clblas, T) FUNCTION(T, name, clblas, (Int n, XY(T)), X(*n), Y(*n))
#define GER(name, clblas, T)                                                    \
  ROUTINE(name, clblas, (Int m, Int n, T * alpha, XY(T), T * a, Int lda),       \
          (m, n, alpha, x, incx, y, incy, a, lda),                              \
          (call.order(), size_t(*m), size_t(*n), by_value(alpha), X(*m), Y(*n), \
           call.matrix(a, {Storage::full, *m, *n, *m, *n, *lda})))

#define TRIANGULAR(l, L, T, suffix, ...)                                                                \
  ROUTINE(l##tr##suffix, clblas##L##tr##suffix,                                                         \
          (Letter uplo, Letter trans, Letter diag, Int n, T * a, Int lda, T * x, Int incx),             \
          (uplo, trans, diag, n, a, lda, x, incx), (TRIANGLE, FULL, X(*n), __VA_ARGS__))                \
  ROUTINE(l##tb##suffix, clblas##L##tb##suffix,                                                         \
          (Letter uplo, Letter trans, Letter diag, Int n, Int k, T * a, Int lda, T * x, Int incx),      \
          (uplo, trans, diag, n, k, a, lda, x, incx), (TRIANGLE, size_t(*k), BAND, X(*n), __VA_ARGS__)) \
  ROUTINE(l##tp##suffix, clblas##L##tp##suffix,                                                         \
          (Letter uplo, Letter trans, Letter diag, Int n, T * a, T * x, Int incx),                      \
          (uplo, trans, diag, n, a, x, incx), (TRIANGLE, PACKED, X(*n), __VA_ARGS__))

/// `whole`, `banded` and `pack` begin the names for a symmetric or Hermitian matrix.
#define ANY_TYPE(l, L, T, Real, whole, banded, pack)                                                         \
  ROUTINE(l##swap, clblas##L##swap, (Int n, XY(T)), (n, x, incx, y, incy), (size_t(*n), X(*n), Y(*n)))       \
  EXPORT void l##copy_(Int n, XY(T)) { copy(clblas##L##copy, *n, x, *incx, y, *incy); }                      \
  ROUTINE(l##axpy, clblas##L##axpy, (Int n, T * alpha, XY(T)), (n, alpha, x, incx, y, incy),                 \
          (size_t(*n), by_value(alpha), X(*n), Y(*n)))                                                       \
  SCAL(l##scal, clblas##L##scal, T, T)                                                                       \
  NORM(int, i##l##amax, clblasi##L##amax, T)                                                                 \
  ROUTINE(                                                                                                   \
      l##gemv, clblas##L##gemv,                                                                              \
      (Letter trans, Int m, Int n, T * alpha, T * a, Int lda, T * x, Int incx, T * beta, T * y, Int incy),   \
      (trans, m, n, alpha, a, lda, x, incx, beta, y, incy),                                                  \
      (call.order(), trans_of(trans), size_t(*m), size_t(*n),                                                \
       GENERAL_PRODUCT(Storage::full, *m, *n, *m, *n)))                                                      \
  ROUTINE(l##gbmv, clblas##L##gbmv,                                                                          \
          (Letter trans, Int m, Int n, Int kl, Int ku, T * alpha, T * a, Int lda, T * x, Int incx, T * beta, \
           T * y, Int incy),                                                                                 \
          (trans, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy),                                      \
          (call.order(), trans_of(trans), size_t(*m), size_t(*n), size_t(*kl), size_t(*ku),                  \
           GENERAL_PRODUCT(Storage::band, *m, *n, *kl, *ku)))                                                \
  ROUTINE(l##whole##mv, clblas##L##whole##mv,                                                                \
          (Letter uplo, Int n, T * alpha, T * a, Int lda, T * x, Int incx, T * beta, T * y, Int incy),       \
          (uplo, n, alpha, a, lda, x, incx, beta, y, incy), (SQUARE, PRODUCT(FULL, *n, *n)))                 \
  ROUTINE(                                                                                                   \
      l##banded##mv, clblas##L##banded##mv,                                                                  \
      (Letter uplo, Int n, Int k, T * alpha, T * a, Int lda, T * x, Int incx, T * beta, T * y, Int incy),    \
      (uplo, n, k, alpha, a, lda, x, incx, beta, y, incy), (SQUARE, size_t(*k), PRODUCT(BAND, *n, *n)))      \
  ROUTINE(l##pack##mv, clblas##L##pack##mv,                                                                  \
          (Letter uplo, Int n, T * alpha, T * a, T * x, Int incx, T * beta, T * y, Int incy),                \
          (uplo, n, alpha, a, x, incx, beta, y, incy), (SQUARE, PRODUCT(PACKED, *n, *n)))                    \
  TRIANGULAR(l, L, T, mv, session().scratch)                                                                 \
  TRIANGULAR(l, L, T, sv, std::tuple())                                                                      \
  ROUTINE(l##whole##r, clblas##L##whole##r,                                                                  \
          (Letter uplo, Int n, Real * alpha, T * x, Int incx, T * a, Int lda),                               \
          (uplo, n, alpha, x, incx, a, lda), (SQUARE, *alpha, X(*n), FULL))                                  \
  ROUTINE(l##pack##r, clblas##L##pack##r, (Letter uplo, Int n, Real * alpha, T * x, Int incx, T * a),        \
          (uplo, n, alpha, x, incx, a), (SQUARE, *alpha, X(*n), PACKED))                                     \
  ROUTINE(l##whole##r2, clblas##L##whole##r2, (Letter uplo, Int n, T * alpha, XY(T), T * a, Int lda),        \
          (uplo, n, alpha, x, incx, y, incy, a, lda), (SQUARE, by_value(alpha), X(*n), Y(*n), FULL))         \
  ROUTINE(l##pack##r2, clblas##L##pack##r2, (Letter uplo, Int n, T * alpha, XY(T), T * a),                   \
          (uplo, n, alpha, x, incx, y, incy, a), (SQUARE, by_value(alpha), X(*n), Y(*n), PACKED))

#define REAL_TYPE(l, L, T)                                                                              \
  ANY_TYPE(l, L, T, T, sy, sb, sp)                                                                      \
  DOT(l##dot, clblas##L##dot, T)                                                                        \
  NORM(T, l##nrm2, clblas##L##nrm2, T)                                                                  \
  NORM(T, l##asum, clblas##L##asum, T)                                                                  \
  GER(l##ger, clblas##L##ger, T)                                                                        \
  ROUTINE(l##rot, clblas##L##rot, (Int n, XY(T), T * c, T * s), (n, x, incx, y, incy, c, s),            \
          (size_t(*n), X(*n), Y(*n), *c, *s))                                                           \
  ROUTINE(l##rotm, clblas##L##rotm, (Int n, XY(T), T * param), (n, x, incx, y, incy, param),            \
          (size_t(*n), X(*n), Y(*n), call.values(param, 5)))                                            \
  ROUTINE(l##rotg, clblas##L##rotg, (T * a, T * b, T * c, T * s), (a, b, c, s),                         \
          (call.values(a), call.values(b), call.values(c), call.values(s)))                             \
  ROUTINE(l##rotmg, clblas##L##rotmg, (T * d1, T * d2, T * x, T * y, T * param), (d1, d2, x, y, param), \
          (call.values(d1), call.values(d2), call.values(x), call.values(y), call.values(param, 5)))

#define COMPLEX_TYPE(l, L, r, R, Real)                           \
  ANY_TYPE(l, L, std::complex<Real>, Real, he, hb, hp)           \
  SCAL(l##r##scal, clblas##L##r##scal, std::complex<Real>, Real) \
  DOT(l##dotu, clblas##L##dotu, std::complex<Real>)              \
  DOT(l##dotc, clblas##L##dotc, std::complex<Real>)              \
  NORM(Real, r##l##nrm2, clblas##R##l##nrm2, std::complex<Real>) \
  NORM(Real, r##l##asum, clblas##R##l##asum, std::complex<Real>) \
  GER(l##geru, clblas##L##geru, std::complex<Real>)              \
  GER(l##gerc, clblas##L##gerc, std::complex<Real>)
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(clang-diagnostic-return-type-c-linkage): Fortran returns a complex number as C++ does
REAL_TYPE(s, S, float)
REAL_TYPE(d, D, double)
COMPLEX_TYPE(c, C, s, S, float)
COMPLEX_TYPE(z, Z, d, D, double)
// NOLINTEND(clang-diagnostic-return-type-c-linkage)

}  // namespace netlib
