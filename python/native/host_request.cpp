#include "host_request.hpp"

#include "blas/core/accelerator.hpp"
#include "blas/core/guards.hpp"
#include "blas/core/routing.hpp"
#include "blas/core/thread_limit.hpp"
#include "common/dropin.hpp"
#include "common/guest.hpp"
#include "common/invariance.hpp"
#include "problem/call.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::python {
namespace {

using dropin::Api;
using dropin::HostArray;
using dropin::WholeOperand;

/// One matrix that stands for a whole batch stays one.
Matrices densely_packed(Matrices matrices, std::byte* data) {
  const bool by_rows = matrices.layout() == TW_ROW_MAJOR;
  matrices.data = data;
  matrices.row_stride = by_rows ? matrices.columns : 1;
  matrices.column_stride = by_rows ? 1 : matrices.rows;
  if (matrices.batch_stride != 0) matrices.batch_stride = matrices.rows * matrices.columns;
  return matrices;
}

Matrices transposed(Matrices matrices) {
  std::swap(matrices.rows, matrices.columns);
  std::swap(matrices.row_stride, matrices.column_stride);
  return matrices;
}

/// Whether `b` is a view of `a`'s own elements, transposed.
bool is_transpose(const Matrices& a, const Matrices& b) {
  return a.data == b.data && a.batch_stride == b.batch_stride && a.rows == b.columns &&
         a.row_stride == b.column_stride && a.column_stride == b.row_stride;
}

HostArray by_columns(const Matrices& matrices) {
  return {.data = matrices.data,
          .type = static_cast<Type>(matrices.type),
          .extent = {matrices.rows, matrices.columns},
          .ld = matrices.column_stride,
          .row_step = matrices.row_stride,
          .batch = matrices.batch,
          .stride = matrices.batch_stride};
}

/// Packing the result gives the elements of `matrices` in the order of `packed`.
HostArray array_of(const Matrices& matrices, const Matrices& packed) {
  HostArray array = by_columns(matrices);
  if (packed.batch_stride == 0) array.batch = 1;
  if (packed.layout() == TW_ROW_MAJOR) {
    std::swap(array.extent.rows, array.extent.columns);
    std::swap(array.ld, array.row_step);
  }
  return array;
}

/// The request as the device sees it.
struct PackedCall {
  explicit PackedCall(const Request& request) {
    // The packed matrices have no addresses here. These stand in, and show which slots each has got.
    alignas(kMaxAlignment) std::byte marks[3][kMaxAlignment] = {};
    const bool is_product = request.op == TW_GEMM;
    Request packed = request;
    packed.a = densely_packed(request.a, marks[0]);
    const bool is_gram = is_product && is_transpose(request.a, request.b);
    packed.b = is_gram ? transposed(packed.a) : densely_packed(request.b, marks[1]);
    packed.out = densely_packed(request.out, marks[2]);
    const Call call = with_vectors(checked_call(call_for(packed), Addressing{}));
    problem = call.problem;

    const auto add = [&](const Matrices& matrices, std::optional<HostArray> from,
                         std::optional<HostArray> to) {
      WholeOperand& operand = operands.emplace_back(WholeOperand{{}, from, to});
      for (const Slot slot : {Slot::a, Slot::b, Slot::c, Slot::d, Slot::x, Slot::y}) {
        if (call.arguments[slot].base == matrices.data) operand.slots.push_back(slot);
      }
    };
    add(packed.a, array_of(request.a, packed.a), {});
    if (is_product && !is_gram) add(packed.b, array_of(request.b, packed.b), {});
    add(packed.out, is_product ? std::nullopt : std::optional(array_of(request.b, packed.out)),
        array_of(request.out, packed.out));
  }

  Problem problem;
  std::vector<WholeOperand> operands;
};

/// The factors come back only where no solve follows.
std::vector<WholeOperand> operands_of(const LapackRequest& request) {
  const bool factors = request.factor != kNoStep;
  const bool solves = request.solve != kNoStep;
  std::vector<WholeOperand> operands;
  const auto add = [&](Slot slot, const Matrices& matrices, bool is_read, bool is_written) {
    const std::optional array = by_columns(matrices);
    if (matrices.data != nullptr)
      operands.push_back({{slot}, is_read ? array : std::nullopt, is_written ? array : std::nullopt});
  };
  const auto integers = [&](std::byte* data, Index count) {
    return Matrices{data, request.a.batch, count, 1, count, 1, count, TW_I32};
  };
  add(Slot::a, request.a, true, !solves);
  add(Slot::b, request.b, request.solve != TW_GETRI, true);
  add(Slot::pivots, integers(request.pivots, std::min(request.a.rows, request.a.columns)), !factors, factors);
  add(Slot::info, integers(request.info, 1), false, true);
  return operands;
}

bool offload(std::span<const dropin::RemoteCall> steps, std::span<const WholeOperand> operands) {
  const bool must_take = dropin::must_take(steps.front().problem.op);
  const bool can_compute = must_take || dropin::has_default_arithmetic();
  const dropin::Unnoticed unnoticed;
  const ProfiledCall profiled(steps.front().problem, /*on_host=*/true);
  for (const dropin::RemoteCall& step : steps) dropin::note_problem(Api::python, step.problem);
  dropin::Refusal refusal{dropin::Verdict::other_arithmetic};
  try {
    if (can_compute) {
      const int threads = dropin::thread_limit();
      dropin::with_offloader(threads, [&](dropin::Offloader& offloader) {
        const dropin::RemoteCall* step = steps.data();
        for (const auto& [kernel, reason, compiled] : offloader.run_whole(steps, operands, threads))
          dropin::note_taken(Api::python, step++->problem, kernel, reason, compiled);
      });
      return true;
    }
  } catch (const Error& error) {
    if (must_take) dropin::note_refused(Api::python, &steps.front().problem, error.what());
    if (must_take || error.status() == TW_INVALID_ARGUMENT || error.status() == TW_NO_DEVICE) throw;
    refusal = dropin::refusal_after(error);
  }
  for (const dropin::RemoteCall& step : steps)
    dropin::note_forwarded(Api::python, step.problem, refusal.verdict, refusal.detail);
  return false;
}

}  // namespace

bool run_from_host(const Request& request) {
  const PackedCall call(request);
  return offload(std::array{dropin::RemoteCall{call.problem}}, call.operands);
}

bool run_from_host(const LapackRequest& request) {
  std::vector<dropin::RemoteCall> steps;
  for (const tw_call& call : calls_for(request))
    steps.push_back({dropin::densely_laid_out(checked_call(call, Addressing{}).problem)});
  return offload(steps, operands_of(request));
}

bool run_from_host(const StepRequest& request) {
  const Problem problem = request.step.problem();
  return offload(std::array{dropin::RemoteCall{problem}}, request.operands.on_host(problem));
}

}  // namespace tw::python
