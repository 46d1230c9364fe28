#include "engine.hpp"

#include <unistd.h>

#include "common/dropin.hpp"
#include "problem/error.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::python {

Engine::Engine(const std::shared_ptr<Device>& device)
    : handle_(device, open_catalog(std::nullopt)),
      stream_(device->create_stream()),
      tag_(dropin::tag_of(device->info())) {}

void Engine::run(const Call& call) {
  const ProfiledCall profiled(call.problem);
  dropin::note_problem(dropin::Api::python, call.problem, tag_);
  const auto [prepared, compiled] = handle_.enqueue(call.problem, call.arguments, call.submission);
  dropin::note_taken(dropin::Api::python, call.problem, prepared->kernel, prepared->reason, compiled);
  if (call.submission.stream == own_stream()) stream_->finish();
}

Engine& engine_for(std::int32_t gpu) {
  static const pid_t owner = getpid();
  if (getpid() != owner)
    fail(TW_NO_DEVICE, "CUDA does not survive a fork; start the process with multiprocessing's 'spawn'");
  static std::mutex mutex;
  static auto* const engines = new std::map<std::int32_t, Engine>;
  const std::lock_guard lock(mutex);
  if (const auto found = engines->find(gpu); found != engines->end()) return found->second;
  return engines->try_emplace(gpu, open_device(fmt::format("cuda:{}", gpu))).first->second;
}

}  // namespace tw::python
