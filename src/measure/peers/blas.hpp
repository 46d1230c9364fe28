#pragma once

#include <tuple>

#include "device/shared_library.hpp"
#include "measure/peers.hpp"

// What the peers have in common: BLAS's names, and the order of its arguments.
namespace tw::peers {

/// Each throws an Error where the library is missing, or does not run on the device.
std::unique_ptr<Peer> open_cblas(Device& device);
std::unique_ptr<Peer> open_clblast(Device& device);
std::unique_ptr<Peer> open_cublas(Device& device);

/// Whether the problem is one of the classic routines, in place and with nothing fused.
inline bool is_classic(const Problem& p) {
  return p.op != Op::gemmt && p.op != Op::trtri && !p.bias && p.activation == Activation::none &&
         p.c == p.d && p.out_type == default_output_of(p.type) && (p.k > 0 || !signature_of(p.op).k);
}

/// `Sgemm`, `Ztrsm`.
inline std::string routine_of(const Problem& p) {
  const char letter = (is_complex(p.type) ? "CZ" : "SD")[is_double(p.type) ? 1 : 0];
  return letter + std::string(name(p.op));
}

/// Calls a C function whose parameters have exactly the types of `args`.
template <class Result, class... Args>
Result call_c(void* function, Args... args) {
  return reinterpret_cast<Result (*)(Args...)>(function)(args...);
}

/// A problem's options as one library numbers them.
struct Options {
  int trans_a, trans_b, side, uplo, diag;
};

constexpr int kCblasColumnMajor = 102;

inline Options cblas_options(const Problem& p) {
  return {111 + static_cast<int>(p.trans_a), 111 + static_cast<int>(p.trans_b),
          141 + static_cast<int>(p.side), 122 - static_cast<int>(p.uplo), 131 + static_cast<int>(p.diag)};
}

/// Alpha and beta as one library takes them, and the same where BLAS has them real.
template <class Value, class Real>
struct Scalars {
  Value alpha, beta;
  Real real_alpha, real_beta;
};

/// Calls `invoke` with a classic routine's arguments. `matrix(slot)` gives a tuple of those for one matrix.
template <class Size, class Value, class Real, class Matrix, class Invoke>
void with_blas_arguments(const Problem& p, const Options& o, const Scalars<Value, Real>& s,
                         const Matrix& matrix, const Invoke& invoke) {
  const auto m = static_cast<Size>(p.m);
  const auto n = static_cast<Size>(p.n);
  const auto k = static_cast<Size>(p.k);
  const auto ab = std::tuple_cat(matrix(Slot::a), matrix(Slot::b));
  const auto update = [&](const auto& head, const auto& factors, auto beta) {
    std::apply(invoke, std::tuple_cat(head, factors, std::tuple(beta), matrix(Slot::d)));
  };
  switch (p.op) {
    case Op::gemm:
      return update(std::tuple(o.trans_a, o.trans_b, m, n, k, s.alpha), ab, s.beta);
    case Op::symm:
    case Op::hemm:
      return update(std::tuple(o.side, o.uplo, m, n, s.alpha), ab, s.beta);
    case Op::syrk:
      return update(std::tuple(o.uplo, o.trans_a, n, k, s.alpha), matrix(Slot::a), s.beta);
    case Op::herk:
      return update(std::tuple(o.uplo, o.trans_a, n, k, s.real_alpha), matrix(Slot::a), s.real_beta);
    case Op::syr2k:
      return update(std::tuple(o.uplo, o.trans_a, n, k, s.alpha), ab, s.beta);
    case Op::her2k:
      return update(std::tuple(o.uplo, o.trans_a, n, k, s.alpha), ab, s.real_beta);
    case Op::trmm:
    case Op::trsm:
      return std::apply(invoke,
                        std::tuple_cat(std::tuple(o.side, o.uplo, o.trans_a, o.diag, m, n, s.alpha), ab));
    default:
      fail(TW_UNSUPPORTED, "{} is not a classic BLAS routine", name(p.op));
  }
}

/// Elements from a buffer's start to one matrix of a batch, whose table, if any, is in host memory.
inline Index element_offset(const Problem& p, const Arguments& arguments, Slot slot, Index entry) {
  const Address& address = arguments[slot];
  const auto* table = static_cast<const Index*>(address.table);
  return address.offset / size_of(type_of(p, slot)) +
         (table != nullptr ? table[entry] : entry * p.layout(slot).stride);
}

}  // namespace tw::peers
