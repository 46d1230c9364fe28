#include <unistd.h>

#include "common/dropin.hpp"
#include "host_request.hpp"
#include "problem/call.hpp"
#include "problem/error.hpp"
#include "runtime/handle.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::python {
namespace {

/// Our kernels on one of the program's GPUs, and a stream for callers who have none.
class Engine {
 public:
  explicit Engine(const std::shared_ptr<Device>& device)
      : handle_(device, open_catalog(std::nullopt)),
        stream_(device->create_stream()),
        tag_(dropin::tag_of(device->info())) {}

  void* own_stream() const { return stream_->native(); }

  void run(const tw_call& given) {
    const Call call = with_vectors(checked_call(given, Addressing{}));
    const ProfiledCall profiled(call.problem);
    dropin::note_problem(dropin::Api::python, call.problem, tag_);
    const auto [prepared, compiled] = handle_.enqueue(call.problem, call.arguments, call.submission);
    dropin::note_taken(dropin::Api::python, call.problem, prepared->kernel, prepared->reason, compiled);
    if (given.stream == own_stream()) stream_->finish();
  }

 private:
  Handle handle_;
  std::unique_ptr<Stream> stream_;
  dropin::DeviceTag tag_;
};

Engine& engine_for(std::int32_t gpu) {
  static const pid_t owner = getpid();
  if (getpid() != owner)
    fail(TW_NO_DEVICE, "CUDA does not survive a fork; start the process with multiprocessing's 'spawn'");
  static std::mutex mutex;
  static auto* const engines =
      new std::map<std::int32_t, Engine>;  // never destroyed, so no driver is called at exit
  const std::lock_guard lock(mutex);
  if (const auto found = engines->find(gpu); found != engines->end()) return found->second;
  return engines->try_emplace(gpu, open_device(fmt::format("cuda:{}", gpu))).first->second;
}

thread_local std::string last_message;

template <class Body>
tw_status status_after(const Body& body) noexcept {
  try {
    body();
    return TW_SUCCESS;
  } catch (const std::exception& error) {
    last_message = error.what();
    if (const auto* const ours = dynamic_cast<const Error*>(&error)) return ours->status();
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? TW_OUT_OF_MEMORY : TW_INTERNAL_ERROR;
  }
}

}  // namespace

/// For host arrays, `is_done` may come back false: nothing is written then, and NumPy is to compute.
TW_EXPORT tw_status tw_python_run(const Request* request, bool* is_done) {
  return status_after([&] {
    *is_done = request->gpu != kHost || run_from_host(*request);
    if (request->gpu != kHost) engine_for(request->gpu).run(call_for(*request));
  });
}

TW_EXPORT tw_status tw_python_run_lapack(const LapackRequest* request, bool* is_done) {
  return status_after([&] {
    *is_done = request->gpu != kHost || run_from_host(*request);
    if (request->gpu == kHost) return;
    for (const tw_call& call : calls_for(*request)) engine_for(request->gpu).run(call);
  });
}

/// A call on this stream has finished when it returns.
TW_EXPORT tw_status tw_python_own_stream(std::int32_t gpu, void** stream) {
  return status_after([&] { *stream = engine_for(gpu).own_stream(); });
}

TW_EXPORT const char* tw_python_last_error() { return last_message.c_str(); }

TW_EXPORT const char* tw_python_version() { return TILEWRIGHT_VERSION; }

}  // namespace tw::python
