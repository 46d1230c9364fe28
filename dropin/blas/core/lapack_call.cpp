#include "blas/core/lapack_call.hpp"

#include "common/call_size.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"

namespace tw::dropin {
namespace {

/// Whether `info` tells of an iteration that has failed, and not of a pivot.
bool iterates(const Problem& p) { return operation_of(p.op).has(Field::vectors); }

/// Cuts A's transfers down to what the routine reads, and to what it leaves there for its caller.
void narrow_matrix(const LapackCall& call, WholeOperand& a) {
  const Problem& p = call.problem;
  if (p.op == Op::orgqr) {
    a.from->triangle = Uplo::lower;
    a.from->corner.columns = p.k;
  }
  if (p.op == Op::syev) a.from->triangle = p.uplo;
  if (call.z != nullptr) std::tie(a.to->data, a.to->ld) = std::pair(call.z, call.ldz);
  if (p.op == Op::gesvd || p.vectors == Vectors::none) a.to.reset();
}

std::vector<WholeOperand> operands_of(const LapackCall& call, std::int32_t& info) {
  const Problem& p = call.problem;
  const std::map<Slot, std::byte*> places = {
      {Slot::a, call.a}, {Slot::b, call.b},           {Slot::d, call.d},
      {Slot::x, call.x}, {Slot::pivots, call.pivots}, {Slot::info, reinterpret_cast<std::byte*>(&info)}};
  std::vector<WholeOperand> operands;
  for (const Operand& operand : operation_of(p.op).operands) {
    HostArray array{places.at(operand.slot), operand.type(p), operand.extent(p),
                    layout_of(p, operand.slot).ld};
    if (operand.structure != Structure::general) array.triangle = p.uplo;
    WholeOperand& whole = operands.emplace_back(WholeOperand{{operand.slot}});
    if (array.data == nullptr) {
      whole.unwanted_bytes = array.bytes();
      continue;
    }
    if (operand.is_read()) whole.from = array;
    if (operand.is_written()) whole.to = array;
    if (operand.slot == Slot::a) narrow_matrix(call, whole);
  }
  return operands;
}

void require_room(const Offloader& offloader, const Problem& p, std::span<const WholeOperand> operands) {
  const auto workspace = operation_of(p.op).workspace;
  Index bytes = workspace != nullptr ? workspace(p) : 0;
  for (const WholeOperand& operand : operands) bytes += operand.packed_bytes();
  if (bytes > offloader.memory())
    fail(TW_OUT_OF_MEMORY, "it needs more than the {} MiB that we may use there", offloader.memory() / kMiB);
}

/// What LAPACK writes of an output once the pivot of column `info` has failed.
std::optional<HostArray> after_failure(Slot slot, HostArray output, Index info) {
  if (slot == Slot::b) return std::nullopt;
  if (output.triangle == Uplo::lower) output.corner = {info, info - 1};
  if (output.triangle == Uplo::upper) output.corner = {info - 1, info};
  return output;
}

}  // namespace

bool LapackCall::has_usual_pivots() const {
  const Operand* const operand = operation_of(problem.op).operand(Slot::pivots);
  if (operand == nullptr || !operand->is_read()) return true;
  for (Index row = 0; row < problem.m; ++row) {
    const Index partner = integer_at(pivots + row * size_of(operand->type(problem)), problem.wide_pivots);
    if (partner <= row || partner > problem.m) return false;
  }
  return true;
}

LapackOutcome run_lapack(Offloader& offloader, const LapackCall& call, int threads, NonFinite non_finite) {
  using End = LapackOutcome::End;
  const Problem& p = call.problem;
  LapackOutcome outcome;
  const std::vector<WholeOperand> operands = operands_of(call, outcome.info);
  require_room(offloader, p, operands);

  const auto deliver = [&](const Arrivals& arrivals) {
    std::vector<WholeOperand> wanted = operands;
    for (WholeOperand& operand : wanted) {
      if (operand.slots.front() != Slot::info) operand.to.reset();
    }
    arrivals.unpack(wanted);
    wanted = operands;
    for (WholeOperand& operand : wanted) {
      if (outcome.info != 0 && operand.to && !iterates(p))
        operand.to = after_failure(operand.slots.front(), *operand.to, outcome.info);
    }
    if (non_finite == NonFinite::held_back) {
      if (!arrivals.are_finite(wanted)) return End::not_finite;
      if (outcome.info != 0 && iterates(p)) return End::not_converged;
    }
    arrivals.unpack(wanted);
    return End::written;
  };
  std::vector<RemoteCall> steps;
  for (const Problem& part : parts_of(densely_laid_out(p))) steps.push_back({part});
  outcome.receipts = offloader.run_whole(
      steps, operands, threads, [&](const Arrivals& arrivals) { outcome.end = deliver(arrivals); },
      non_finite);
  return outcome;
}

}  // namespace tw::dropin
