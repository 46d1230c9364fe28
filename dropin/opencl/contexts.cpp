#include "opencl/contexts.hpp"

#include <algorithm>
#include <list>

#include "device/backends.hpp"
#include "device/opencl/api.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::dropin {
namespace {

/// OpenCL 1.2 does not say when a program lets go of a context, so only the last few are kept.
constexpr std::size_t kMostContexts = 16;

struct RecentContexts {
  using Key = std::pair<cl_context, cl_device_id>;
  using Entry = std::pair<Key, std::shared_ptr<ProgramContext>>;

  std::mutex mutex;
  std::list<Entry> entries;  ///< The latest first.
};

RecentContexts& recent_contexts() {
  static auto* const recent = new RecentContexts;  // never destroyed, so no driver is called at exit
  return *recent;
}

}  // namespace

std::shared_ptr<ProgramContext> ProgramContext::of(cl_command_queue queue) {
  require(queue != nullptr, "the queue is null");
  const RecentContexts::Key key{opencl::query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
                                opencl::query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)};
  auto& [mutex, entries] = recent_contexts();
  const std::lock_guard lock(mutex);
  if (const auto found = std::ranges::find(entries, key, &RecentContexts::Entry::first);
      found != entries.end()) {
    entries.splice(entries.begin(), entries, found);
  } else {
    entries.emplace_front(key, std::make_shared<ProgramContext>(opencl::attach(key.first, key.second)));
    if (entries.size() > kMostContexts) entries.pop_back();
  }
  return entries.front().second;
}

void ProgramContext::release_all() {
  const std::lock_guard lock(recent_contexts().mutex);
  recent_contexts().entries.clear();
}

ProgramContext::ProgramContext(const std::shared_ptr<Device>& device)
    : handle_(device, open_catalog(std::nullopt)),
      addressing_{false, [this](void* buffer) { return handle_.device().size_of_buffer(buffer); }},
      tag_(tag_of(device->info())) {}

Call ProgramContext::accept(Api api, const tw_call& given) const {
  Call call = checked_call(given, addressing_);
  if (!call.arguments.alpha.is_zero()) note_problem(api, call.problem, tag_);
  return call;
}

void ProgramContext::run(Api api, const Call& call) {
  const ProfiledCall profiled(call.problem);
  const auto [prepared, compiled] = handle_.enqueue(call.problem, call.arguments, call.submission);
  note_taken(api, call.problem, prepared->kernel, prepared->reason, compiled);
}

}  // namespace tw::dropin
