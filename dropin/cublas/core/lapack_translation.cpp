#include "cublas/core/lapack_translation.hpp"

#include "problem/operation.hpp"

namespace tw::cublas {
namespace {

bool mixes_types(const Lapack& lapack) {
  const Operation& operation = operation_of(lapack.op);
  return lapack.compute.value_or(lapack.a.type) != lapack.a.type ||
         (operation.has(Slot::b) && lapack.b.type != lapack.a.type) ||
         (operation.has(Slot::x) && lapack.tau.type != lapack.a.type);
}

Refusal objection_to(const Lapack& lapack) {
  if (lapack.m == 0 || lapack.n == 0 || lapack.batch == 0) return kNothingToCompute;
  if (operation_of(lapack.op).has(Slot::pivots) && lapack.pivots == nullptr) return "LU without pivoting";
  if (mixes_types(lapack)) return kMixedTypes;
  if (lapack.side == CUBLAS_SIDE_RIGHT) return "Q on the right";
  return is_aliased(lapack) ? kOverlap : "";
}

std::optional<Translation> translate_in(const Lapack& lapack, bool is_our_precision) {
  if (lapack.info == nullptr) return std::nullopt;
  const Refusal refusal = is_our_precision ? objection_to(lapack) : kOtherPrecision;
  // A call with no pivots, or with B over A, is refused. It must still pass the checks, to be logged.
  Operand b = lapack.b;
  if (is_aliased(lapack)) b.data = &kStandIn;
  // Q on the right is logged as the transposed product, which is the same work.
  const bool is_right = lapack.side == CUBLAS_SIDE_RIGHT;
  if (is_right) b.ld = lapack.n;
  return checked({.op = static_cast<std::int32_t>(lapack.op),
                  .type = static_cast<std::int32_t>(type_from(lapack.a.type)),
                  .trans_a = static_cast<std::int32_t>(lapack.trans),
                  .uplo = static_cast<std::int32_t>(lapack.uplo),
                  .m = is_right ? lapack.n : lapack.m,
                  .n = is_right ? lapack.m : lapack.n,
                  .k = lapack.k,
                  .batch = lapack.batch,
                  .a = matrix_from(lapack.a, lapack.tables),
                  .b = matrix_from(b, lapack.tables),
                  .pivots = buffer_at(lapack.pivots != nullptr ? lapack.pivots : &kStandIn),
                  .info = buffer_at(lapack.info),
                  .wide_pivots = lapack.wide_pivots,
                  .x = dense_vector_from(lapack.tau, lapack.tables)},
                 refusal);
}

/// Solves and QR cannot fail, so they have no `info`. The libraries' own only reports bad arguments.
int* info_to_clear(const Lapack& lapack) {
  return operation_of(lapack.op).has(Slot::info) ? nullptr : lapack.info;
}

}  // namespace

bool is_aliased(const Lapack& lapack) {
  if (lapack.b.data == nullptr) return false;
  if (lapack.tables) return lapack.a.data == lapack.b.data;
  // Unsigned, since the sizes have not been checked.
  const auto starts_within = [&](const Operand& inner, const Operand& outer, std::uintptr_t columns) {
    const std::uintptr_t elements = (columns - 1) * outer.ld + lapack.m;
    return reinterpret_cast<std::uintptr_t>(inner.data) - reinterpret_cast<std::uintptr_t>(outer.data) <
           elements * size_of(type_from(outer.type));
  };
  const Index a_columns = lapack.op == Op::ormqr ? lapack.k : lapack.m;
  return starts_within(lapack.b, lapack.a, a_columns) || starts_within(lapack.a, lapack.b, lapack.n);
}

std::optional<Translation> translate(const Lapack& lapack, Modes modes) {
  std::optional<Translation> translation =
      translate_in(lapack, suits_batched_solves(type_from(lapack.a.type), modes));
  if (translation) translation->host_info = info_to_clear(lapack);
  return translation;
}

std::optional<Translation> translate(const Lapack& lapack, SolverModes modes) {
  if (lapack.op == Op::potrs && lapack.tables && lapack.n != 1) return std::nullopt;  // cuSOLVER's limit
  if (lapack.side != CUBLAS_SIDE_LEFT && lapack.side != CUBLAS_SIDE_RIGHT) return std::nullopt;
  // LAPACK's real ORMQR has no conjugate transpose.
  if (lapack.op == Op::ormqr && lapack.trans == CUBLAS_OP_C && !is_complex(type_from(lapack.a.type)))
    return std::nullopt;
  std::optional<Translation> translation = translate_in(lapack, modes.is_default_math);
  if (!translation) return translation;
  translation->device_info = info_to_clear(lapack);
  // cuSOLVER's batches let NaN through, and a program that goes on from there must not get an error from us.
  translation->call.arguments.reports_nan = !lapack.tables;
  return translation;
}

}  // namespace tw::cublas
