#include "host_request.hpp"

#include "blas/core/accelerator.hpp"
#include "blas/core/guards.hpp"
#include "blas/core/routing.hpp"
#include "blas/core/thread_limit.hpp"
#include "common/dropin.hpp"
#include "common/guest.hpp"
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

/// Packing the result gives the elements of `matrices` in the order of `packed`.
HostArray array_of(const Matrices& matrices, const Matrices& packed) {
  HostArray array{.data = matrices.data,
                  .type = static_cast<Type>(matrices.type),
                  .extent = {matrices.rows, matrices.columns},
                  .ld = matrices.column_stride,
                  .row_step = matrices.row_stride,
                  .batch = packed.batch_stride == 0 ? 1 : matrices.batch,
                  .stride = matrices.batch_stride};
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
    packed.b = densely_packed(request.b, marks[1]);
    packed.out = densely_packed(request.out, marks[2]);
    const Call call = checked_call(call_for(packed), Addressing{});
    problem = call.problem;

    const auto add = [&](const Matrices& matrices, std::optional<HostArray> from,
                         std::optional<HostArray> to) {
      WholeOperand& operand = operands.emplace_back(WholeOperand{{}, from, to});
      for (const Slot slot : kMatrixSlots) {
        if (call.arguments[slot].base == matrices.data) operand.slots.push_back(slot);
      }
    };
    add(packed.a, array_of(request.a, packed.a), {});
    if (is_product) add(packed.b, array_of(request.b, packed.b), {});
    add(packed.out, is_product ? std::nullopt : std::optional(array_of(request.b, packed.out)),
        array_of(request.out, packed.out));
  }

  Problem problem;
  std::vector<WholeOperand> operands;
};

}  // namespace

bool run_from_host(const Request& request) {
  const bool can_compute = dropin::has_default_arithmetic();
  const dropin::Unnoticed unnoticed;
  const PackedCall call(request);
  const ProfiledCall profiled(call.problem, /*on_host=*/true);
  dropin::note_problem(Api::python, call.problem);
  dropin::Refusal refusal{dropin::Verdict::other_arithmetic};
  try {
    if (can_compute) {
      const int threads = dropin::thread_limit();
      dropin::with_offloader(threads, [&](dropin::Offloader& offloader) {
        const dropin::RemoteReceipt receipt = offloader.run_whole({call.problem}, call.operands, threads);
        dropin::note_taken(Api::python, call.problem, receipt.kernel, receipt.reason, receipt.compiled);
      });
      return true;
    }
  } catch (const Error& error) {
    if (error.status() == TW_INVALID_ARGUMENT || error.status() == TW_NO_DEVICE) throw;
    refusal = dropin::refusal_after(error);
  }
  dropin::note_forwarded(Api::python, call.problem, refusal.verdict, refusal.detail);
  return false;
}

}  // namespace tw::python
