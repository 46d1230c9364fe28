#include "cublas/dispatch.hpp"

#include "common/dropin.hpp"
#include "device/backends.hpp"
#include "device/cuda/driver.hpp"

namespace tw::cublas {
namespace {

using dropin::Api;
using dropin::Forwarding;
using dropin::Verdict;

struct Context {
  explicit Context(const std::shared_ptr<Device>& device)
      : tag(dropin::tag_of(device->info())),
        router(device, std::nullopt, dropin::forwarding() == Forwarding::never) {}

  dropin::DeviceTag tag;
  Router router;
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
    dropin::warn_once(fmt::format("{}; leaving every call to cuBLAS", error.what()));
  }
  return entry->second.get();
}

/// Null where the thread has none that we can use.
Context* current_context() {
  thread_local std::optional<unsigned long long> last_id;
  thread_local Context* last = nullptr;
  const cuda::Driver* const driver = cuda::find_driver();
  unsigned long long id = 0;
  if (driver == nullptr || driver->cuCtxGetId(nullptr, &id) != CUDA_SUCCESS) return nullptr;
  if (id != last_id) last = context_with(id);
  last_id = id;
  return last;
}

std::nullopt_t forwarded(const Problem& problem, Verdict verdict, std::string_view detail = {}) {
  dropin::note_forwarded(Api::cublas, problem, verdict, detail);
  return std::nullopt;
}

/// Whether a call that stopped half-way has left all of its inputs as they were.
bool can_start_again(const Call& call) {
  const Arguments& arguments = call.arguments;
  return call.problem.op == Op::gemm &&
         (arguments.beta.is_zero() || arguments[Slot::c].base != arguments[Slot::d].base);
}

std::optional<cublasStatus_t> route_and_run(const Translation& translation, const Place& place) {
  const Problem& problem = translation.call.problem;
  if (!translation.refusal.empty()) return forwarded(problem, Verdict::unsupported, translation.refusal);
  Context* const context = current_context();
  dropin::note_problem(Api::cublas, problem, context != nullptr ? context->tag : dropin::kUsualDevice);
  if (dropin::forwarding() == Forwarding::always) return forwarded(problem, Verdict::told_to);
  if (context == nullptr) return forwarded(problem, Verdict::no_device);

  bool compiled = false;
  const std::shared_ptr<const Route> route = context->router.route(problem, compiled);
  if (route->verdict != Verdict::taken) return forwarded(problem, route->verdict, route->ours.reason);
  const Placement placement = place(problem);
  if (!placement.refusal.empty()) return forwarded(problem, Verdict::unsupported, placement.refusal);
  try {
    const ProfiledCall profiled(problem);
    route->run(translation.call.arguments, placement.stream, placement.workspace);
  } catch (const Error& error) {
    if (error.status() == TW_OUT_OF_MEMORY || can_start_again(translation.call))
      return forwarded(problem, Verdict::failed, error.what());
    throw;
  }
  dropin::note_taken(Api::cublas, problem, route->ours.kernel, route->ours.reason, compiled);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

std::optional<cublasStatus_t> try_to_take(const std::optional<Translation>& translation,
                                          const Place& place) noexcept {
  if (!translation) {
    dropin::count_call(Api::cublas, Verdict::unsupported);
    return std::nullopt;
  }
  try {
    return route_and_run(*translation, place);
  } catch (const std::exception& error) {
    // Some launches may have written, so cuBLAS cannot start again.
    dropin::count_call(Api::cublas, Verdict::failed);
    dropin::warn_once(error.what());
    return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

}  // namespace tw::cublas
