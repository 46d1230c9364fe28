#pragma once

#include <algorithm>
#include <complex>
#include <span>
#include <type_traits>

#include "problem/problem.hpp"

// BLAS's thirty level-3 routines. Fortran BLAS, CBLAS, clBLAS and CLBlast give them the same arguments in the
// same order, and differ in how each is passed, so every drop-in makes its entry points from these lists.

// clang-format off
/// X(letter, capital, operation, form, type, alpha's type, beta's type)
#define TW_LEVEL3_ROUTINES(X)                                                 \
  TW_ROUTINES_OF_TYPE(X, s, S, f32) TW_ROUTINES_OF_TYPE(X, d, D, f64)         \
  TW_ROUTINES_OF_TYPE(X, c, C, c32) TW_HERMITIAN_ROUTINES(X, c, C, c32, f32)  \
  TW_ROUTINES_OF_TYPE(X, z, Z, c64) TW_HERMITIAN_ROUTINES(X, z, Z, c64, f64)
#define TW_ROUTINES_OF_TYPE(X, letter, capital, type)                         \
  X(letter, capital, gemm,  TW_GEMM_FORM,       type, type, type)             \
  X(letter, capital, symm,  TW_SYMMETRIC_FORM,  type, type, type)             \
  X(letter, capital, syrk,  TW_RANK_K_FORM,     type, type, type)             \
  X(letter, capital, syr2k, TW_RANK_2K_FORM,    type, type, type)             \
  X(letter, capital, trmm,  TW_TRIANGULAR_FORM, type, type, type)             \
  X(letter, capital, trsm,  TW_TRIANGULAR_FORM, type, type, type)
#define TW_HERMITIAN_ROUTINES(X, letter, capital, type, real)                 \
  X(letter, capital, hemm,  TW_SYMMETRIC_FORM,  type, type, type)             \
  X(letter, capital, herk,  TW_RANK_K_FORM,     type, real, real)             \
  X(letter, capital, her2k, TW_RANK_2K_FORM,    type, type, real)

// A form's arguments. Each macro argument is a macro that declares or passes one kind of them.
#define TW_GEMM_FORM(OPTION, SIZE, ALPHA, BETA, MATRIX) \
  OPTION(trans_a), OPTION(trans_b), SIZE(m), SIZE(n), SIZE(k), ALPHA alpha, MATRIX(a), MATRIX(b), BETA beta, MATRIX(c)
#define TW_SYMMETRIC_FORM(OPTION, SIZE, ALPHA, BETA, MATRIX) \
  OPTION(side), OPTION(uplo), SIZE(m), SIZE(n), ALPHA alpha, MATRIX(a), MATRIX(b), BETA beta, MATRIX(c)
#define TW_RANK_K_FORM(OPTION, SIZE, ALPHA, BETA, MATRIX) \
  OPTION(uplo), OPTION(trans_a), SIZE(n), SIZE(k), ALPHA alpha, MATRIX(a), BETA beta, MATRIX(c)
#define TW_RANK_2K_FORM(OPTION, SIZE, ALPHA, BETA, MATRIX) \
  OPTION(uplo), OPTION(trans_a), SIZE(n), SIZE(k), ALPHA alpha, MATRIX(a), MATRIX(b), BETA beta, MATRIX(c)
#define TW_TRIANGULAR_FORM(OPTION, SIZE, ALPHA, BETA, MATRIX) \
  OPTION(side), OPTION(uplo), OPTION(trans_a), OPTION(diag), SIZE(m), SIZE(n), ALPHA alpha, MATRIX(a), MATRIX(b)
#define TW_PASS(argument) argument
// clang-format on

namespace tw::dropin {

/// A matrix stands for its leading dimension too, and in OpenCL for its offset.
enum class Argument : std::uint8_t { side, uplo, trans_a, trans_b, diag, m, n, k, alpha, a, b, beta, c };

/// A routine's arguments in order, after the layout where an interface has one.
inline std::span<const Argument> arguments_of(Op op) {
#define TW_NAMED(name) Argument::name
#define TW_ARGUMENTS_OF(letter, capital, routine, form, ...)                                          \
  if (op == Op::routine) {                                                                            \
    static constexpr std::array kList = {form(TW_NAMED, TW_NAMED, Argument::, Argument::, TW_NAMED)}; \
    return kList;                                                                                     \
  }
  TW_ROUTINES_OF_TYPE(TW_ARGUMENTS_OF, z, Z, c64)
  TW_HERMITIAN_ROUTINES(TW_ARGUMENTS_OF, z, Z, c64, f64)
#undef TW_ARGUMENTS_OF
#undef TW_NAMED
  return {};
}

inline bool has_argument(Op op, Argument argument) {
  return std::ranges::count(arguments_of(op), argument) > 0;
}

/// One argument, however it was passed.
struct Word {
  template <class Value>
  Word(const Value& value) {
    if constexpr (std::is_pointer_v<Value>) {
      pointer = const_cast<void*>(static_cast<const void*>(value));
    } else if constexpr (std::is_floating_point_v<Value>) {
      number = value;
    } else if constexpr (std::is_union_v<Value>) {  // OpenCL's pairs
      number = {value.s[0], value.s[1]};
    } else {
      integer = static_cast<Index>(value);
    }
  }

  Index integer = 0;
  void* pointer = nullptr;
  std::complex<double> number;
};

/// The codes of an interface's options, in the order of our enumerators.
struct OptionCodes {
  std::array<int, 2> layout;  ///< Column-major, row-major.
  std::array<int, 3> trans;
  std::array<int, 2> side;
  std::array<int, 2> uplo;
  std::array<int, 2> diag;
};
/// CLBlast has these too.
inline constexpr OptionCodes kCblasCodes{{102, 101}, {111, 112, 113}, {141, 142}, {122, 121}, {131, 132}};

}  // namespace tw::dropin
