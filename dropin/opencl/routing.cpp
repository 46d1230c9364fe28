#include "opencl/routing.hpp"

#include <algorithm>
#include <list>

#include "common/invariance.hpp"
#include "common/router.hpp"
#include "device/backends.hpp"
#include "device/opencl/api.hpp"
#include "device/opencl/platforms.hpp"
#include "runtime/profiled_call.hpp"

// What is kept here is never destroyed, so no driver is called at exit.
namespace tw::dropin {
namespace {

/// OpenCL 1.2 does not say when a program lets go of a context, so only the last few are kept.
constexpr std::size_t kMostContexts = 16;

/// What it takes to forward a call. It holds nothing of the program's.
struct KnownDevice {
  cl_device_id id;
  DeviceTag tag;
  std::shared_ptr<const Wins> wins;
};

const KnownDevice& device_of(Api api, void* queue) {
  static std::mutex mutex;
  static auto* const devices = new std::map<std::pair<Api, cl_device_id>, KnownDevice>;
  auto* const id = opencl::query<cl_device_id>(clGetCommandQueueInfo, static_cast<cl_command_queue>(queue),
                                               CL_QUEUE_DEVICE);
  const std::lock_guard lock(mutex);
  if (const auto found = devices->find({api, id}); found != devices->end()) return found->second;
  const DeviceInfo info = opencl::info_of(id);
  KnownDevice& device = (*devices)[{api, id}] = {id, tag_of(info)};
  if (forwarding() == Forwarding::automatic) device.wins = std::make_shared<Wins>(rivalry(api, info.kind()));
  return device;
}

struct RecentRouters {
  using Key = std::tuple<cl_context, cl_device_id, const Wins*>;
  using Entry = std::pair<Key, std::shared_ptr<Router>>;

  std::mutex mutex;
  std::list<Entry> entries;  ///< The latest first.
};

RecentRouters& recent_routers() {
  static auto* const recent = new RecentRouters;
  return *recent;
}

std::shared_ptr<Router> router_for(void* queue, cl_device_id device,
                                   const std::shared_ptr<const Wins>& wins) {
  auto* const context = opencl::query<cl_context>(clGetCommandQueueInfo, static_cast<cl_command_queue>(queue),
                                                  CL_QUEUE_CONTEXT);
  const RecentRouters::Key key{context, device, wins.get()};
  auto& [mutex, entries] = recent_routers();
  const std::lock_guard lock(mutex);
  if (const auto found = std::ranges::find(entries, key, &RecentRouters::Entry::first);
      found != entries.end()) {
    entries.splice(entries.begin(), entries, found);
  } else {
    entries.emplace_front(key, std::make_shared<Router>(opencl::attach(context, device), wins));
    if (entries.size() > kMostContexts) entries.pop_back();
  }
  return entries.front().second;
}

bool route_and_enqueue(Api api, const Call& call, bool can_forward) {
  const auto forwarded = [&](Verdict verdict, std::string_view detail = {}) {
    note_forwarded(api, call.problem, verdict, detail);
    return false;
  };
  if (can_forward && forwarding() == Forwarding::always) return forwarded(Verdict::told_to);
  const KnownDevice& device = device_of(api, call.submission.stream);
  const std::shared_ptr<const Wins> wins = can_forward ? device.wins : nullptr;
  if (wins && call.arguments.alpha.is_zero()) return forwarded(Verdict::unsupported, "nothing to multiply");
  // Before there is a router, so that a program with nothing to gain keeps its contexts to itself.
  if (const Verdict verdict = wins ? wins->judge(call.problem).verdict : Verdict::taken;
      verdict != Verdict::taken)
    return forwarded(verdict);

  const std::shared_ptr<Router> router = router_for(call.submission.stream, device.id, wins);
  bool compiled = false;
  const auto route = wins ? router->route(call.problem, compiled) : nullptr;
  if (route && !route->ours) return forwarded(route->verdict, route->failure);
  const ProfiledCall profiled(call.problem);
  const Receipt receipt = router->handle().enqueue(call.problem, call.arguments, call.submission);
  note_taken(api, call.problem, receipt.prepared->kernel, receipt.prepared->reason, receipt.compiled);
  if (route) note_saving(route->gain_us);
  return true;
}

}  // namespace

Index size_of_buffer(void* buffer) {
  return static_cast<Index>(
      opencl::query<std::size_t>(clGetMemObjectInfo, static_cast<cl_mem>(buffer), CL_MEM_SIZE));
}

Call accept(Api api, const Target& target, const tw_call& given) {
  require(given.stream != nullptr, "the queue is null");
  Call call = checked_call(given, {false, size_of_buffer});
  if (!call.arguments.alpha.is_zero()) note_problem(api, call.problem, device_of(api, given.stream).tag);
  if (target.file != nullptr) note_library(api, target.file);
  return call;
}

bool take(Api api, const Target& target, const Call& call) {
  const bool can_forward = target.function != nullptr && !must_take(call.problem.op);
  try {
    return route_and_enqueue(api, call, can_forward);
  } catch (const Error& error) {
    if (must_take(call.problem.op)) {
      note_refused(api, &call.problem, error.what());
      throw;
    }
    // After a device's error some launches may have written, so the library cannot start again.
    if (!can_forward || error.status() == TW_DEVICE_ERROR) {
      count_call(api, Verdict::failed);
      throw;
    }
    note_forwarded(api, call.problem,
                   error.status() == TW_UNSUPPORTED ? Verdict::unsupported : Verdict::failed, error.what());
    return false;
  }
}

void release_contexts() {
  const std::lock_guard lock(recent_routers().mutex);
  recent_routers().entries.clear();
}

}  // namespace tw::dropin
