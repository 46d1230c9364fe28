#pragma once

#include <tilewright/tilewright.h>

#include "opencl/buffer_call.hpp"

// Levels 1 and 2 as clBLAS and CLBlast have them. A form lists a routine's arguments once, and its prefix P
// says what to make of them: TW_DECLARE_ declares them, TW_FORWARD_ passes them on, and TW_READ_ hands them
// to a VectorReader named `read`. Each API defines TW_DECLARE_OPTION, TW_INCREMENT and the three
// ..._SCRATCH().

// clang-format off
/// X(name after the API's prefix, operation, form, type, the scalars' type), for what both APIs have.
#define TW_VECTOR_ROUTINES(X)                                                                        \
  TW_ANY_VECTOR_ROUTINES(X, S, f32) TW_REAL_VECTOR_ROUTINES(X, S, f32)                               \
  TW_ANY_VECTOR_ROUTINES(X, D, f64) TW_REAL_VECTOR_ROUTINES(X, D, f64)                               \
  TW_ANY_VECTOR_ROUTINES(X, C, c32) TW_COMPLEX_VECTOR_ROUTINES(X, C, Sc, c32, f32)                   \
  TW_ANY_VECTOR_ROUTINES(X, Z, c64) TW_COMPLEX_VECTOR_ROUTINES(X, Z, Dz, c64, f64)
#define TW_ANY_VECTOR_ROUTINES(X, L, type)                                                           \
  X(L##swap, swap, TW_COPY_FORM, type, type)  X(L##copy, copy, TW_COPY_FORM, type, type)             \
  X(L##scal, scal, TW_SCAL_FORM, type, type)  X(L##axpy, axpy, TW_AXPY_FORM, type, type)             \
  X(L##gemv, gemv, TW_GEMV_FORM, type, type)  X(L##gbmv, gbmv, TW_GBMV_FORM, type, type)             \
  X(L##trmv, trmv, TW_TRMV_FORM, type, type)  X(L##trsv, trsv, TW_TRSV_FORM, type, type)             \
  X(L##tbmv, tbmv, TW_TBMV_FORM, type, type)  X(L##tbsv, tbsv, TW_TBSV_FORM, type, type)             \
  X(L##tpmv, tpmv, TW_TPMV_FORM, type, type)  X(L##tpsv, tpsv, TW_TPSV_FORM, type, type)
#define TW_REAL_VECTOR_ROUTINES(X, L, type)                                                          \
  X(L##nrm2, nrm2, TW_NORM_FORM, type, type)  X(L##asum, asum, TW_NORM_FORM, type, type)             \
  X(L##dot,  dot,  TW_DOT_FORM,  type, type)  X(L##ger,  ger,  TW_GER_FORM,  type, type)             \
  X(L##symv, symv, TW_SYMV_FORM, type, type)  X(L##sbmv, sbmv, TW_SBMV_FORM, type, type)             \
  X(L##spmv, spmv, TW_SPMV_FORM, type, type)                                                         \
  X(L##syr,  syr,  TW_SYR_FORM,  type, type)  X(L##spr,  spr,  TW_SPR_FORM,  type, type)             \
  X(L##syr2, syr2, TW_SYR2_FORM, type, type)  X(L##spr2, spr2, TW_SPR2_FORM, type, type)
#define TW_COMPLEX_VECTOR_ROUTINES(X, L, mixed, type, real)                                          \
  X(mixed##nrm2, nrm2, TW_NORM_FORM, type, type)  X(mixed##asum, asum, TW_NORM_FORM, type, type)     \
  X(L##dotu, dotu, TW_DOT_FORM,  type, type)  X(L##dotc, dotc, TW_DOT_FORM,  type, type)             \
  X(L##geru, geru, TW_GER_FORM,  type, type)  X(L##gerc, gerc, TW_GER_FORM,  type, type)             \
  X(L##hemv, hemv, TW_SYMV_FORM, type, type)  X(L##hbmv, hbmv, TW_SBMV_FORM, type, type)             \
  X(L##hpmv, hpmv, TW_SPMV_FORM, type, type)                                                         \
  X(L##her,  her,  TW_SYR_FORM,  type, real)  X(L##hpr,  hpr,  TW_SPR_FORM,  type, real)             \
  X(L##her2, her2, TW_SYR2_FORM, type, type)  X(L##hpr2, hpr2, TW_SPR2_FORM, type, type)

#define TW_COPY_FORM(P, T) P##SIZE(n), P##VECTOR(x), P##VECTOR(y)
#define TW_SCAL_FORM(P, T) P##SIZE(n), P##SCALAR(T, alpha), P##VECTOR(x)
#define TW_AXPY_FORM(P, T) TW_SCAL_FORM(P, T), P##VECTOR(y)
#define TW_NORM_FORM(P, T) P##SIZE(n), P##BUFFER(result), P##VECTOR(x) P##SCRATCH()
#define TW_DOT_FORM(P, T) P##SIZE(n), P##BUFFER(result), P##VECTOR(x), P##VECTOR(y) P##SCRATCH()

#define TW_PRODUCT(P, T, A) P##SCALAR(T, alpha), P##A(a), P##VECTOR(x), P##SCALAR(T, beta), P##VECTOR(y)
#define TW_GENERAL(P) P##OPTION(layout), P##OPTION(trans_a), P##SIZE(m), P##SIZE(n)
#define TW_SQUARE(P) P##OPTION(layout), P##OPTION(uplo), P##SIZE(n)
#define TW_TRIANGLE(P) P##OPTION(layout), P##OPTION(uplo), P##OPTION(trans_a), P##OPTION(diag), P##SIZE(n)
#define TW_GEMV_FORM(P, T) TW_GENERAL(P), TW_PRODUCT(P, T, MATRIX)
#define TW_GBMV_FORM(P, T) TW_GENERAL(P), P##SIZE(kl), P##SIZE(ku), TW_PRODUCT(P, T, MATRIX)
#define TW_SYMV_FORM(P, T) TW_SQUARE(P), TW_PRODUCT(P, T, MATRIX)
#define TW_SBMV_FORM(P, T) TW_SQUARE(P), P##SIZE(k), TW_PRODUCT(P, T, MATRIX)
#define TW_SPMV_FORM(P, T) TW_SQUARE(P), TW_PRODUCT(P, T, BUFFER)
#define TW_TRSV_FORM(P, T) TW_TRIANGLE(P), P##MATRIX(a), P##VECTOR(x)
#define TW_TBSV_FORM(P, T) TW_TRIANGLE(P), P##SIZE(k), P##MATRIX(a), P##VECTOR(x)
#define TW_TPSV_FORM(P, T) TW_TRIANGLE(P), P##BUFFER(a), P##VECTOR(x)
#define TW_TRMV_FORM(P, T) TW_TRSV_FORM(P, T) P##SCRATCH()
#define TW_TBMV_FORM(P, T) TW_TBSV_FORM(P, T) P##SCRATCH()
#define TW_TPMV_FORM(P, T) TW_TPSV_FORM(P, T) P##SCRATCH()
#define TW_GER_FORM(P, T) \
  P##OPTION(layout), P##SIZE(m), P##SIZE(n), P##SCALAR(T, alpha), P##VECTOR(x), P##VECTOR(y), P##MATRIX(a)
#define TW_SYR_FORM(P, T) TW_SQUARE(P), P##SCALAR(T, alpha), P##VECTOR(x), P##MATRIX(a)
#define TW_SPR_FORM(P, T) TW_SQUARE(P), P##SCALAR(T, alpha), P##VECTOR(x), P##BUFFER(a)
#define TW_SYR2_FORM(P, T) TW_SQUARE(P), P##SCALAR(T, alpha), P##VECTOR(x), P##VECTOR(y), P##MATRIX(a)
#define TW_SPR2_FORM(P, T) TW_SQUARE(P), P##SCALAR(T, alpha), P##VECTOR(x), P##VECTOR(y), P##BUFFER(a)

#define TW_DECLARE_SIZE(name) size_t name
#define TW_DECLARE_SCALAR(T, name) T name
#define TW_DECLARE_BUFFER(name) cl_mem name, size_t name##_offset
#define TW_DECLARE_MATRIX(name) TW_DECLARE_BUFFER(name), size_t ld##name
#define TW_DECLARE_VECTOR(name) TW_DECLARE_BUFFER(name), TW_INCREMENT inc##name

#define TW_FORWARD_OPTION(name) name
#define TW_FORWARD_SIZE(name) name
#define TW_FORWARD_SCALAR(T, name) name
#define TW_FORWARD_BUFFER(name) name, name##_offset
#define TW_FORWARD_MATRIX(name) name, name##_offset, ld##name
#define TW_FORWARD_VECTOR(name) name, name##_offset, inc##name

#define TW_READ_OPTION(name) read.name(name)
#define TW_READ_SIZE(name) read.call.name = static_cast<tw::Index>(name)
#define TW_READ_SCALAR(T, name) read.call.name = read.scalar(name)
#define TW_READ_BUFFER(name) read.place(read.call.name, name, name##_offset, 1)
#define TW_READ_MATRIX(name) read.place(read.call.name, name, name##_offset, static_cast<tw::Index>(ld##name))
#define TW_READ_VECTOR(name) read.place(read.call.name, name, name##_offset, static_cast<tw::Index>(inc##name))
// clang-format on

namespace tw::dropin {

/// Gathers a call as the C API has it, with nothing checked: an unknown option becomes -1.
struct VectorReader {
  VectorReader(Op op, Type type, const OptionCodes& given) : codes(given) {
    call.op = static_cast<std::int32_t>(op);
    call.type = static_cast<std::int32_t>(type);
    call.m = call.n = 1;
  }

  void layout(int code) { call.layout = option_of(codes.layout, code); }
  void trans_a(int code) { call.trans_a = option_of(codes.trans, code); }
  void uplo(int code) { call.uplo = option_of(codes.uplo, code); }
  void diag(int code) { call.diag = option_of(codes.diag, code); }
  static tw_scalar scalar(const Word& word) { return {word.number.real(), word.number.imag()}; }

  /// `step` is a leading dimension or an increment.
  static void place(auto& operand, void* buffer, std::size_t offset, Index step) {
    operand = {buffer, static_cast<Index>(offset), step};
  }
  static void place(tw_buffer& operand, void* buffer, std::size_t offset, Index /*step*/) {
    operand = {buffer, static_cast<Index>(offset)};
  }

  const OptionCodes& codes;
  tw_call call = TW_CALL_INIT;
  void* scratch = nullptr;
};

}  // namespace tw::dropin
