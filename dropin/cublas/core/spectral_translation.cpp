#include "cublas/core/spectral_translation.hpp"

#include <algorithm>

namespace tw::cublas {
namespace {

constexpr Index kLargestBatchedSvd = 32;

bool has_own_matrix(int job) { return job == 'A' || job == 'S'; }

/// cuSOLVER's own conditions, where they go beyond those of our operations.
bool is_valid(const Spectral& call) {
  const auto is_job = [](int job) { return has_own_matrix(job) || job == 'O' || job == 'N'; };
  const auto is_size = [](Index size) { return size >= 0 && size <= kMaxSize; };
  const auto [left, right] = call.jobs;
  if (!is_job(left) || !is_job(right) || (left == 'O' && right == 'O')) return false;
  if (call.info == nullptr || !std::ranges::all_of(std::array{call.m, call.n, call.a.ld}, is_size))
    return false;
  if (call.op == Op::syev) return true;
  // It checks the leading dimensions of vectors that it does not compute.
  if (call.u.ld < call.m || call.v.ld < call.n || !is_size(call.u.ld) || !is_size(call.v.ld)) return false;
  if (call.driver == Driver::jacobi_batched) return std::max(call.m, call.n) <= kLargestBatchedSvd;
  return call.driver == Driver::jacobi || call.m >= call.n;
}

bool mixes_types(const Spectral& call) {
  return call.compute.value_or(call.a.type) != call.a.type ||
         type_from(call.values.type) != real_of(type_from(call.a.type)) ||
         (call.op == Op::gesvd && (call.u.type != call.a.type || call.v.type != call.a.type));
}

Refusal objection_to(const Spectral& call, SolverModes modes) {
  if (!modes.is_default_math) return kOtherPrecision;
  if (call.m == 0 || call.n == 0 || call.batch == 0) return kNothingToCompute;
  if (mixes_types(call)) return kMixedTypes;
  if ((call.jobs.left == 'N') != (call.jobs.right == 'N')) return "singular vectors of one side only";
  return shares_memory(call) ? kOverlap : call.refusal;
}

/// Only the standard SVD has jobs that differ, and its V is square in any case.
tw_vectors vectors_of(Jobs jobs) {
  if (jobs.left == 'N' || jobs.right == 'N') return TW_NO_VECTORS;
  return jobs.left == 'A' ? TW_FULL_VECTORS : TW_VECTORS;
}

tw_matrix packed_batch(Operand matrix, Index columns) {
  matrix.stride = matrix.ld * columns;
  return matrix_from(matrix, false);
}

}  // namespace

Jobs jobs_from(int mode, int economy) {
  constexpr Jobs kInvalid{0, 0};
  if ((mode != 0 && mode != 1) || (economy != 0 && economy != 1)) return kInvalid;
  if (mode == 0) return {};
  return economy == 1 ? Jobs{'S', 'S'} : Jobs{'A', 'A'};
}

bool shares_memory(const Spectral& call) {
  if (call.op != Op::gesvd) return false;
  const bool has_u = has_own_matrix(call.jobs.left);
  const bool has_v = has_own_matrix(call.jobs.right);
  return (has_u && call.u.data == call.a.data) || (has_v && call.v.data == call.a.data) ||
         (has_u && has_v && call.u.data == call.v.data);
}

std::optional<Translation> translate(const Spectral& call, SolverModes modes) {
  if (!is_valid(call)) return std::nullopt;
  const auto [left, right] = call.jobs;
  const tw_vectors vectors = vectors_of(call.jobs);
  const bool overwrites_a = vectors != TW_NO_VECTORS && (left == 'O' || right == 'O');
  Operand a = call.a;
  if (a.data != nullptr && (overwrites_a || shares_memory(call))) a.data = &kStandIn;
  Operand values = call.values;
  values.stride = std::min(call.m, call.n);

  tw_call given{.op = static_cast<std::int32_t>(call.op),
                .type = static_cast<std::int32_t>(type_from(a.type)),
                .uplo = static_cast<std::int32_t>(call.uplo),
                .m = call.m,
                .n = call.n,
                .batch = call.batch,
                .a = packed_batch(a, call.n),
                .info = buffer_at(call.info),
                .x = dense_vector_from(values, false),
                .vectors = vectors};
  if (call.op == Op::gesvd && vectors != TW_NO_VECTORS) {
    given.trans_b = call.driver == Driver::standard ? TW_NO_TRANS : TW_CONJ_TRANS;
    // The one batched SVD computes square U and V.
    given.b = packed_batch(left == 'O' ? call.a : call.u, call.m);
    given.d = packed_batch(right == 'O' ? call.a : call.v, call.n);
  }
  std::optional<Translation> translation = checked(given, objection_to(call, modes));
  if (translation && overwrites_a) translation->a_to_copy = call.a.data;
  return translation;
}

}  // namespace tw::cublas
