#include "cublas/dispatch.hpp"

#include "blas/core/host_times.hpp"
#include "common/dropin.hpp"
#include "common/guest.hpp"
#include "cublas/call_watch.hpp"
#include "cublas/core/graph_allowance.hpp"
#include "cublas/host_results.hpp"
#include "device/backends.hpp"
#include "device/cuda/driver.hpp"
#include "device/cuda/scratch_pool.hpp"
#include "plan/roofline.hpp"

namespace tw::cublas {
namespace {

using dropin::Api;
using dropin::Forwarding;
using dropin::Route;
using dropin::Router;
using dropin::Verdict;

std::shared_ptr<dropin::Wins> wins_on(const std::string& kind) {
  std::vector<WinnerRecord> records = dropin::stored_winners(kind);
  if (!records.empty())
    std::ranges::move(dropin::stored_winners(dropin::as_called(kind)), std::back_inserter(records));
  return std::make_shared<dropin::Wins>(kind, records);
}

struct Context {
  explicit Context(const std::shared_ptr<Device>& device)
      : tag(dropin::tag_of(device->info())),
        router(device,
               dropin::forwarding() == Forwarding::automatic ? wins_on(device->info().kind()) : nullptr) {}

  dropin::DeviceTag tag;
  Router router;
  CallWatch call_watch{router.handle(), tag};
  GraphAllowance graph_allowance;
  HostResults host_results;
  std::once_flag has_copies;
  /// For `Translation::a_to_copy`. The device's own pool would give the plan the same block as its scratch.
  std::optional<cuda::ScratchPool> copies;
};

/// By the driver's id, since a context that is made after a reset may have the old one's address.
/// They are never destroyed: the program may already have destroyed all that they own.
Context* context_with(unsigned long long id) {
  static std::mutex mutex;
  static auto* const contexts = new std::map<unsigned long long, std::unique_ptr<Context>>;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = contexts->try_emplace(id);
  try {
    if (is_new) entry->second = std::make_unique<Context>(cuda::attach(nullptr));
  } catch (const Error& error) {
    dropin::warn_once(fmt::format("{}; leaving every call to cuBLAS and cuSOLVER", error.what()));
  }
  return entry->second.get();
}

constexpr unsigned long long kNoContext = ~0ULL;

unsigned long long current_context_id() {
  static const cuda::Driver* const driver = [] {
    const dropin::Unnoticed unnoticed;
    return cuda::find_driver();
  }();
  unsigned long long id = 0;
  return driver != nullptr && driver->cuCtxGetId(nullptr, &id) == CUDA_SUCCESS ? id : kNoContext;
}

/// Null for one that we cannot use.
Context* cached_context_with(unsigned long long id) {
  thread_local unsigned long long last_id = kNoContext;
  thread_local Context* last = nullptr;
  if (id != last_id) last = id != kNoContext ? context_with(id) : nullptr;
  last_id = id;
  return last;
}

constinit ForwardedCalls forwarded_calls;

/// Whether a call that stopped half-way has left all of its inputs as they were.
bool can_start_again(const Call& call) {
  const Arguments& arguments = call.arguments;
  return call.problem.op == Op::gemm &&
         (arguments.beta.is_zero() || arguments[Slot::c].base != arguments[Slot::d].base);
}

/// Our plans were measured on a whole GPU.
bool is_in_green_context(void* stream) {
  void* green = nullptr;
  if (auto* const query = cuda::driver().get_green_context) query(static_cast<CUstream>(stream), &green);
  return green != nullptr;
}

/// The driver's id of the capture that a stream is in.
std::optional<unsigned long long> capture_of(void* stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t id = 0;
  cuda::driver().get_capture_info(static_cast<CUstream>(stream), &status, &id, nullptr, nullptr, nullptr);
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? std::optional(id) : std::nullopt;
}

/// The part of a workspace that is aligned as scratch must be.
Workspace aligned_part(Workspace given) {
  constexpr std::size_t kScratchAlignment = 256;
  const bool has_room =
      given.data != nullptr && std::align(kScratchAlignment, 1, given.data, given.bytes) != nullptr;
  return has_room ? given : Workspace{};
}

/// The bytes from A's first element to its last.
Index bytes_of_a(const Problem& problem) { return span_of(problem, Slot::a) * size_of(problem.type); }

/// Calls `enqueue` with a copy of A, which lasts until that work ends.
void with_copy_of_a(Context& context, const Translation& translation, void* stream,
                    const std::function<void(Address)>& enqueue) {
  std::call_once(context.has_copies, [&] {
    CUdevice device = 0;
    cuda::check(cuda::driver().cuCtxGetDevice(&device), "finding the context's device");
    context.copies.emplace(static_cast<CUcontext>(context.router.handle().device().native_context()), device);
  });
  const Index bytes = bytes_of_a(translation.call.problem);
  auto* const native = static_cast<CUstream>(stream);
  context.copies->lend(native, bytes, [&](void* copy) {
    cuda::check(
        cuda::driver().cuMemcpyDtoDAsync(reinterpret_cast<CUdeviceptr>(copy),
                                         reinterpret_cast<CUdeviceptr>(translation.a_to_copy), bytes, native),
        "copying A");
    enqueue({copy});
  });
}

/// Enqueues the route's plan, in the workspace where that is large enough and else in scratch of ours.
/// Returns what it ran, or null where a graph would have to keep too much. A smaller plan could lose to
/// cuBLAS.
std::shared_ptr<const Prepared> enqueue(Context& context, const Route& route, const Translation& translation,
                                        const Placement& placement, bool& compiled) {
  const Call& call = translation.call;
  if (translation.a_to_copy != nullptr && capture_of(placement.stream)) return nullptr;
  const Workspace workspace = aligned_part(placement.workspace);
  const auto room = static_cast<Index>(workspace.bytes);
  std::shared_ptr<const Prepared> ours = route.ours;
  const bool may_decline = ours->scratch_bytes > room && !call.problem.batch_invariant;
  const auto capture = may_decline ? capture_of(placement.stream) : std::nullopt;
  if (capture && !context.graph_allowance.grants(*capture, placement.stream, ours->scratch_bytes)) {
    if (!context.router.takes_all()) return nullptr;
    try {
      ours = context.router.handle().prepare(call.problem, room, compiled);
    } catch (const Error&) {
      return nullptr;  // no plan is so small
    }
  }
  Arguments arguments = call.arguments;
  if (ours->scratch_bytes > 0 && ours->scratch_bytes <= room) arguments[Slot::scratch] = {workspace.data};
  const ProfiledCall profiled(call.problem);
  const auto run = [&] {
    ours->executable->run(arguments, {.stream = placement.stream, .workspace_bytes = ours->scratch_bytes});
  };
  const auto run_with = [&](Slot slot) {
    return [&, slot](Address address) {
      arguments[slot] = address;
      run();
    };
  };
  if (translation.a_to_copy != nullptr) {
    with_copy_of_a(context, translation, placement.stream, run_with(Slot::a));
  } else if (placement.host_result == nullptr) {
    run();
  } else {
    if (capture_of(placement.stream)) return nullptr;  // a graph cannot wait, and cuBLAS says so
    context.host_results.deliver(context.router.handle().device(), placement.host_result,
                                 size_of(type_of(call.problem, Slot::result)), placement.stream,
                                 run_with(Slot::result));
  }
  return ours;
}

void clear_info(const Translation& translation, void* stream) {
  if (translation.host_info != nullptr) *translation.host_info = 0;
  if (translation.device_info == nullptr) return;
  cuda::check(cuda::driver().cuMemsetD8Async(reinterpret_cast<CUdeviceptr>(translation.device_info), 0,
                                             sizeof(int), static_cast<CUstream>(stream)),
              "clearing info");
}

/// What a taken call does beside its kernels. The library's measured time includes the like, but ours does
/// not.
double overhead_us(const DeviceInfo& device, const Translation& translation) {
  if (translation.a_to_copy != nullptr)
    return launch_us(device) + memory_us(device, 2.0 * bytes_of_a(translation.call.problem));
  return translation.device_info != nullptr ? launch_us(device) : 0;
}

/// Tells `tune` of a call that is about to be forwarded.
void record(Context& context, unsigned long long context_id, Api api, const Call& call,
            const Placement& placement, std::optional<CallClock>& clock) {
  const Problem& problem = call.problem;
  const std::optional<unsigned long long> capture = capture_of(placement.stream);
  // Also for a chosen algorithm: under `run`, a program that times a few may choose ours.
  if (capture && !problem.batch_invariant) {
    const auto room = static_cast<Index>(aligned_part(placement.workspace).bytes);
    dropin::note_graph_scratch(api, problem, context.tag, std::max(room, GraphAllowance::kBytes));
  }
  // `tune` must promise nothing for a call that `run` has to forward, and the sketch does not show that.
  if (!placement.refusal.empty()) return;
  dropin::note_problem(api, problem, context.tag);
  context.call_watch.watch(api, call, placement.stream, capture);
  if (!capture && CallClock::is_wanted_for(problem))
    clock.emplace(api, problem, context.tag, context_id, placement.stream);
}

Attempt route_and_run(Api api, const Sketch& sketch, const Translation& translation, const Place& place,
                      std::optional<CallClock>& clock) {
  const Problem& problem = translation.call.problem;
  const unsigned long long id = current_context_id();
  std::optional<dropin::DeviceTag> tag;
  const bool is_ours_alone = dropin::must_take(problem.op) && translation.refusal != kNothingToMultiply;
  const auto forwarded = [&](Verdict verdict, std::string_view detail) {
    if (is_ours_alone) {
      dropin::note_refused(api, &problem, detail.empty() ? name(verdict) : detail);
      return Attempt::failed;
    }
    dropin::note_forwarded(api, problem, verdict, detail);
    return Attempt::declined;
  };
  const auto forwarded_for_good = [&](Verdict verdict) {
    if (!is_ours_alone && !translation.call.arguments.alpha.is_zero())  // the sketch does not show alpha
      forwarded_calls.remember({sketch, id, problem, tag, verdict, translation.refusal});
    return forwarded(verdict, translation.refusal);
  };
  if (!translation.refusal.empty()) return forwarded_for_good(Verdict::unsupported);
  Context* const context = cached_context_with(id);
  tag = context != nullptr ? context->tag : dropin::kUsualDevice;
  const auto placed = [&] {
    Placement placement = place(problem);
    if (placement.refusal.empty() && !is_ours_alone && is_in_green_context(placement.stream))
      placement.refusal = "a green context keeps to a part of the GPU";
    return placement;
  };
  const bool is_told_to = dropin::forwarding() == Forwarding::always;
  if (is_told_to && context != nullptr && dropin::records_host_times()) {
    const Placement placement = placed();
    record(*context, id, api, translation.call, placement, clock);
    return forwarded(placement.refusal.empty() ? Verdict::told_to : Verdict::unsupported, placement.refusal);
  }
  dropin::note_problem(api, problem, *tag);
  if (is_told_to) return forwarded_for_good(Verdict::told_to);
  if (context == nullptr) return forwarded_for_good(Verdict::no_device);

  bool compiled = false;
  const std::shared_ptr<const Route> route = context->router.route(problem, compiled);
  if (route->verdict != Verdict::taken) {
    const std::string& failure = route->failure;
    return failure.empty() ? forwarded_for_good(route->verdict) : forwarded(route->verdict, failure);
  }
  if (route->gain_us <= overhead_us(context->router.handle().device().info(), translation))
    return forwarded_for_good(Verdict::vendor_faster);
  const Placement placement = placed();
  if (!placement.refusal.empty()) return forwarded(Verdict::unsupported, placement.refusal);
  try {
    const std::shared_ptr<const Prepared> ran = enqueue(*context, *route, translation, placement, compiled);
    if (!ran) return forwarded(Verdict::unsupported, "a graph's workspace is too small for the kernel");
    clear_info(translation, placement.stream);
    dropin::count_call(api, Verdict::taken);
    dropin::note_saving(route->gain_us);
    context->router.handle().log(problem, *ran, compiled);
    return Attempt::taken;
  } catch (const Error& error) {
    if (error.status() == TW_OUT_OF_MEMORY || can_start_again(translation.call))
      return forwarded(Verdict::failed, error.what());
    throw;
  }
}

}  // namespace

const Problem* forward_again(Api api, const Sketch& sketch) {
  const ForwardedCall* const call = forwarded_calls.find(sketch, current_context_id());
  if (call == nullptr) return nullptr;
  if (call->tunable_on) dropin::note_problem(api, call->problem, *call->tunable_on);
  dropin::note_forwarded(api, call->problem, call->verdict, call->refusal);
  return &call->problem;
}

Attempt try_to_take(Api api, const Sketch& sketch, const Translation& translation, const Place& place,
                    std::optional<CallClock>& clock) noexcept {
  const dropin::Unnoticed unnoticed;
  try {
    return route_and_run(api, sketch, translation, place, clock);
  } catch (const std::exception& error) {
    // Some launches may have written, so the library cannot start again.
    dropin::count_call(api, Verdict::failed);
    dropin::warn_once(error.what());
    return Attempt::failed;
  }
}

}  // namespace tw::cublas
