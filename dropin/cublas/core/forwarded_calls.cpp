#include "cublas/core/forwarded_calls.hpp"

#include <span>

namespace tw::cublas {
namespace {

/// Up to eight small values in one word.
template <class... Values>
Index packed(Values... values) {
  static_assert(sizeof...(values) <= sizeof(Index));
  std::uint64_t word = 0;
  ((word = word << 8 | static_cast<std::uint8_t>(values)), ...);
  return static_cast<Index>(word);
}

int alignment_at(const void* data) {
  return data != nullptr ? alignment_of(reinterpret_cast<Index>(data)) : 0;
}

std::size_t hash_of(const Sketch& sketch) {
  std::uint64_t hash = 0;
  for (const Index word : sketch) hash = hash * 1021 + static_cast<std::uint64_t>(word);
  return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32;
}

Sketch sketch_in(const Lapack& lapack, dropin::Api api, int math) {
  return {packed(lapack.op, api, math, lapack.uplo, lapack.trans, lapack.tables, lapack.wide_pivots,
                 is_aliased(lapack)),
          packed(lapack.a.type, lapack.b.type, lapack.compute.value_or(lapack.a.type),
                 alignment_at(lapack.a.data), alignment_at(lapack.b.data), lapack.pivots != nullptr),
          packed(lapack.side, lapack.tau.type, alignment_at(lapack.tau.data)),
          lapack.m,
          lapack.n,
          lapack.k,
          lapack.batch,
          lapack.a.ld,
          lapack.b.ld};
}

}  // namespace

Sketch sketch_of(const Gemm& gemm, Modes modes) {
  const Operand& d = gemm.fusion ? gemm.fusion->d : gemm.c;

  return {packed(Op::gemm, gemm.trans_a, gemm.trans_b, gemm.tables, modes.math,
                 gemm.compute ? *gemm.compute + 1 : 0, gemm.fusion.has_value(), reads_c(gemm, modes)),
          packed(gemm.a.type, gemm.b.type, gemm.c.type, d.type, alignment_at(gemm.a.data),
                 alignment_at(gemm.b.data), alignment_at(gemm.c.data), alignment_at(d.data)),
          Index{gemm.algorithm} << 16 | packed(gemm.math, gemm.a.data == gemm.b.data),
          gemm.m,
          gemm.n,
          gemm.k,
          gemm.batch,
          gemm.a.ld,
          gemm.b.ld,
          gemm.c.ld,
          d.ld,
          gemm.a.stride,
          gemm.b.stride,
          gemm.c.stride,
          d.stride};
}

Sketch sketch_of(const Vectors& call, Modes modes) {
  return {
      packed(call.op, call.trans, call.uplo, call.diag, call.tables, modes.math, reads_c(call, modes)),
      packed(call.x.type, alignment_at(call.a.data), alignment_at(call.x.data), alignment_at(call.y.data)),
      call.m,
      call.n,
      call.batch,
      call.a.ld,
      call.x.ld,
      call.y.ld,
      call.a.stride,
      call.x.stride,
      call.y.stride};
}

Sketch sketch_of(const Structured& call, Modes modes) {
  return {packed(call.op, call.side, call.uplo, call.tables, modes.math, call.trans, reads_c(call, modes),
                 has_own_output(call)),
          packed(call.diag, call.a.type, alignment_at(call.a.data), alignment_at(call.b.data),
                 alignment_at(call.c.data)),
          call.m,
          call.n,
          call.k,
          call.batch,
          call.a.ld,
          call.b.ld,
          call.c.ld};
}

Sketch sketch_of(const Lapack& lapack, Modes modes) {
  return sketch_in(lapack, dropin::Api::cublas, modes.math);
}

Sketch sketch_of(const Lapack& lapack, SolverModes modes) {
  return sketch_in(lapack, dropin::Api::cusolver, modes.is_default_math);
}

Sketch sketch_of(const Spectral& call, SolverModes modes) {
  return {packed(call.op, modes.is_default_math, call.uplo, call.jobs.left, call.jobs.right, call.driver),
          packed(call.a.type, call.values.type, call.u.type, call.v.type, call.compute.value_or(call.a.type),
                 shares_memory(call)),
          packed(alignment_at(call.a.data), alignment_at(call.values.data), alignment_at(call.u.data),
                 alignment_at(call.v.data)),
          reinterpret_cast<Index>(call.refusal.data()),
          call.m,
          call.n,
          call.batch,
          call.a.ld,
          call.u.ld,
          call.v.ld};
}

const ForwardedCall* ForwardedCalls::find(const Sketch& sketch, unsigned long long context) const {
  for (const auto& place : std::span(places_).subspan((hash_of(sketch) + context) % kPlaces, kProbes)) {
    const ForwardedCall* const call = place;
    if (call == nullptr || (call->context == context && call->sketch == sketch)) return call;
  }
  return nullptr;
}

void ForwardedCalls::remember(const ForwardedCall& call) {
  for (auto& place : std::span(places_).subspan((hash_of(call.sketch) + call.context) % kPlaces, kProbes)) {
    if (place != nullptr) continue;
    const ForwardedCall* const entry = new ForwardedCall(call);
    if (const ForwardedCall* none = nullptr; place.compare_exchange_strong(none, entry)) return;
    delete entry;
  }
}

}  // namespace tw::cublas
