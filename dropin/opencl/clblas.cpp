// The way of a clBLAS call, with its statuses, and its level 3.

#include "opencl/clblas.hpp"

#include <algorithm>
#include <utility>

#include "common/guest.hpp"
#include "common/invariance.hpp"
#include "problem/error.hpp"

namespace tw::dropin {
namespace {

std::atomic<bool> is_set_up = false;

clblasStatus check_queues(const Queues& given, cl_context& context) {
  if (given.count == 0 || given.queues == nullptr) return clblasInvalidValue;
  // NOLINTBEGIN(bugprone-sizeof-expression)
  if (given.queues[0] == nullptr || clGetCommandQueueInfo(given.queues[0], CL_QUEUE_CONTEXT, sizeof context,
                                                          &context, nullptr) != CL_SUCCESS)
    return clblasInvalidCommandQueue;
  if (given.wait_count > 0 && given.wait_list == nullptr) return clblasInvalidEventWaitList;
  for (cl_event event : std::span(given.wait_list, given.wait_count)) {
    cl_context owner = nullptr;
    if (event == nullptr ||
        clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof owner, &owner, nullptr) != CL_SUCCESS)
      return clblasInvalidEventWaitList;
    if (owner != context) return clblasInvalidContext;
  }
  // NOLINTEND(bugprone-sizeof-expression)
  return clblasSuccess;
}

clblasStatus check_operands(const tw_call& call) {
  const Problem named{.op = static_cast<Op>(call.op),
                      .type = static_cast<Type>(call.type),
                      .trans_a = static_cast<Trans>(call.trans_a),
                      .trans_b = static_cast<Trans>(call.trans_b),
                      .side = static_cast<Side>(call.side),
                      .m = call.m,
                      .n = call.n,
                      .k = call.k};
  const auto [least, most] = std::minmax({call.m, call.n, has_argument(named.op, Argument::k) ? call.k : 1});
  if (least < 1 || most > kMaxSize) return clblasInvalidDim;

  for (const auto& [slot, matrix] : {std::pair{Slot::a, call.a}, {Slot::b, call.b}, {Slot::c, call.c}}) {
    Extent extent = extent_of(named, slot);
    if (extent.empty()) continue;
    if (call.layout == TW_ROW_MAJOR) std::swap(extent.rows, extent.columns);
    if (const clblasStatus status = check_matrix(matrix, slot, extent, size_of(named.type))) return status;
  }
  return clblasSuccess;
}

/// The first queue does all the work. Each other one gets an event that ends with it, for programs that wait
/// on them all.
void mark_other_queues(const Queues& given) {
  if (given.events == nullptr || given.count == 1) return;
  clFlush(given.queues[0]);
  for (cl_uint i = 1; i < given.count; ++i) {
    if (clEnqueueMarkerWithWaitList(given.queues[i], 1, given.events, &given.events[i]) != CL_SUCCESS)
      given.events[i] = nullptr;
  }
}

clblasStatus status_for(const Error& error) {
  if (error.status() == TW_INVALID_ARGUMENT) return clblasInvalidValue;
  if (error.status() == TW_UNSUPPORTED) return clblasInvalidDevice;
  return error.status() == TW_COMPILE_FAILED ? clblasBuildProgramFailure : clblasOutOfResources;
}

clblasStatus check_clblas_call(tw_call& call, const OperandCheck& check, const Queues& queues) {
  if (!is_set_up && call.op != TW_GEMM) return clblasNotInitialized;  // programs rely on this exception
  cl_context owner = nullptr;
  if (const clblasStatus status = check_queues(queues, owner)) return status;
  if (std::min({call.layout, call.trans_a, call.trans_b, call.side, call.uplo, call.diag}) < 0)
    return clblasInvalidValue;
  return check(call);
}

template <class... Args>
clblasStatus enter_level3(Op op, Type type, const Queues& queues, Args... args) {
  const Word words[] = {args...};
  return enter_clblas(read_buffer_call(op, type, kClblasCodes, words), check_operands, queues, args...);
}

/// A real clBLAS behind us is set up and torn down too.
template <class Result>
Result pass_on() {
  auto* const real = current_target().as<Result()>();
  return real != nullptr ? real() : Result();
}

}  // namespace

std::optional<Index> elements_in(void* buffer, int element) {
  try {
    return buffer != nullptr ? std::optional(size_of_buffer(buffer) / element) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Each status for A is followed by those for B and C.
clblasStatus check_matrix(const tw_matrix& matrix, Slot slot, Extent extent, int element) {
  const auto status = [slot](clblasStatus for_a) {
    return static_cast<clblasStatus>(for_a + static_cast<int>(slot));
  };
  const std::optional<Index> elements = elements_in(matrix.data, element);
  if (!elements) return status(clblasInvalidMatA);
  if (matrix.ld < extent.rows || matrix.ld > kMaxSize) return status(clblasInvalidLeadDimA);
  const Index span = (extent.columns - 1) * matrix.ld + extent.rows;
  if (matrix.offset < 0 || matrix.offset > *elements - span) return status(clblasInsufficientMemMatA);
  return clblasSuccess;
}

std::optional<clblasStatus> try_clblas_call(const Target& target, tw_call call, const OperandCheck& check,
                                            const Queues& queues, std::optional<Call>& accepted) {
  const Unnoticed unnoticed;
  const auto refused = [&](clblasStatus status) -> std::optional<clblasStatus> {
    if (target.function == nullptr || accepted) return status;
    count_call(Api::clblas, Verdict::unsupported);
    return std::nullopt;
  };
  try {
    if (const clblasStatus status = check_clblas_call(call, check, queues)) return refused(status);
    call.stream = queues.queues[0];
    call.wait_list = queues.wait_list;
    call.wait_count = queues.wait_count;
    call.event = queues.events;
    accepted = accept(Api::clblas, target, call);
    if (!take(Api::clblas, target, *accepted)) return std::nullopt;
    mark_other_queues(queues);
    return clblasSuccess;
  } catch (const Error& error) {
    if (accepted || error.status() != TW_UNSUPPORTED || !must_take(static_cast<Op>(call.op)))
      return refused(status_for(error));
    note_refused(Api::clblas, nullptr, error.what());
    return status_for(error);
  } catch (const std::exception&) {
    return clblasOutOfHostMemory;
  }
}

}  // namespace tw::dropin

clblasStatus clblasSetup() {
  tw::dropin::is_set_up = true;
  return tw::dropin::pass_on<clblasStatus>();
}

void clblasTeardown() {
  tw::dropin::is_set_up = false;
  tw::dropin::release_contexts();
  tw::dropin::pass_on<void>();
}

clblasStatus clblasGetVersion(cl_uint* major, cl_uint* minor, cl_uint* patch) {
  if (auto* const real = tw::dropin::current_target().as<decltype(clblasGetVersion)>())
    return real(major, minor, patch);
  if (major == nullptr || minor == nullptr || patch == nullptr) return clblasInvalidValue;
  *major = clblasVersionMajor;
  *minor = clblasVersionMinor;
  *patch = clblasVersionPatch;
  return clblasSuccess;
}

#define TW_CLBLAS_ROUTINE(letter, capital, op, form, type, alpha_type, beta_type)                 \
  clblasStatus clblas##capital##op(clblasOrder layout,                                            \
                                   form(TW_CLBLAS_OPTION, TW_BUFFER_SIZE, TW_SCALAR_##alpha_type, \
                                        TW_SCALAR_##beta_type, TW_BUFFER_MATRIX),                 \
                                   cl_uint count, cl_command_queue* queues, cl_uint wait_count,   \
                                   const cl_event* wait_list, cl_event* events) {                 \
    return tw::dropin::enter_level3(tw::Op::op, tw::Type::type,                                   \
                                    {count, queues, wait_count, wait_list, events},               \
                                    TW_PASS_BUFFER_FORM(form));                                   \
  }

TW_LEVEL3_ROUTINES(TW_CLBLAS_ROUTINE)
