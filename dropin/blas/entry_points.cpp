// The entry points: `dgemm_`, `cblas_dgemm` and the rest of level 3, under each of their names.

#include <cerrno>

#include "blas/cancellation.hpp"
#include "blas/core/tiny_calls.hpp"
#include "blas/dispatch.hpp"
#include "common/dropin.hpp"
#include "common/target.hpp"

namespace tw::dropin {
namespace {

template <Type type>
using CblasScalar =
    std::conditional_t<is_complex(type), const void*, std::conditional_t<is_double(type), double, float>>;

template <class... Args>
[[gnu::noinline]] void serve(DeferredCancellation deferred, Op op, Type type, Naming naming, bool is_cblas,
                             Args... args) {
  const Target& target = current_target();
  // Fortran passes a length for each of up to four options, after all else. Spare arguments do no harm.
  constexpr std::size_t kLength = 1;
  void* const real = target.function;
  int programs_errno = errno;  // even a wait for another thread's first call may change it
  const auto original = [&] {
    errno = programs_errno;
    deferred.call(real, args..., kLength, kLength, kLength, kLength);
    programs_errno = errno;
  };
  if (is_shortcut_due(target)) open_shortcut(target, tiny_calls_of(op, is_cblas));
  if (real != nullptr && InsideHostBlas::now()) return original();
  const Word words[] = {args...};
  const HostBlas host{naming, target};
  dispatch({op, type, naming, is_cblas, host.has_wide_integers()}, words, host,
           real != nullptr ? Original(std::ref(original)) : nullptr);
  errno = programs_errno;
}

void enter(auto... args) {
  const DeferredCancellation deferred;
  serve(deferred, args...);
  deferred.end();
}

}  // namespace

#define TW_FORTRAN_WORD(argument) const void* argument
#define TW_FORTRAN_MATRIX(matrix) const void *matrix, const void *ld##matrix
#define TW_CBLAS_OPTION(argument) int argument
// A whole word, so that sizes reach a library with 64-bit integers and plain names as they came.
#define TW_CBLAS_SIZE(argument) Index argument
#define TW_CBLAS_MATRIX(matrix) const void *matrix, Index ld##matrix
#define TW_PASS_HOST_MATRIX(matrix) matrix, ld##matrix

// clang-format off
#define TW_HOST_PAIR(fortran, cblas, naming, op, form, type, alpha_type, beta_type)                             \
  TW_EXPORT int fortran(form(TW_FORTRAN_WORD, TW_FORTRAN_WORD, const void*, const void*, TW_FORTRAN_MATRIX)) {  \
    enter(Op::op, Type::type, Naming::naming, false, form(TW_PASS, TW_PASS, , , TW_PASS_HOST_MATRIX));          \
    return 0; /* as the routines of f2c do */                                                                   \
  }                                                                                                             \
  TW_EXPORT void cblas(int layout, form(TW_CBLAS_OPTION, TW_CBLAS_SIZE, CblasScalar<Type::alpha_type>,          \
                                        CblasScalar<Type::beta_type>, TW_CBLAS_MATRIX)) {                       \
    enter(Op::op, Type::type, Naming::naming, true, layout, form(TW_PASS, TW_PASS, , , TW_PASS_HOST_MATRIX));   \
  }
// clang-format on

#define TW_HOST_ROUTINE(letter, capital, op, ...)                                       \
  TW_HOST_PAIR(letter##op##_, cblas_##letter##op, plain, op, __VA_ARGS__)               \
  TW_HOST_PAIR(letter##op##_64_, cblas_##letter##op##64_, suffixed, op, __VA_ARGS__)    \
  TW_HOST_PAIR(scipy_##letter##op##_, scipy_cblas_##letter##op, scipy, op, __VA_ARGS__) \
  TW_HOST_PAIR(scipy_##letter##op##_64_, scipy_cblas_##letter##op##64_, scipy_64, op, __VA_ARGS__)

TW_LEVEL3_ROUTINES(TW_HOST_ROUTINE)

}  // namespace tw::dropin
