#include "blas/core/guards.hpp"
#include "blas/core/offloader.hpp"
#include "common/dropin.hpp"
#include "device_copy.hpp"
#include "problem/call.hpp"
#include "problem/error.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::python {
namespace {

/// Our kernels on one device, and a stream for callers who have none.
class Engine {
 public:
  explicit Engine(const std::shared_ptr<Device>& device)
      : handle_(device, open_catalog(std::nullopt)),
        stream_(device->create_stream()),
        addressing_{device->info().backend == Backend::cuda},
        tag_(dropin::tag_of(device->info())) {}

  void* own_stream() const { return stream_->native(); }

  void run_on_device(const Request& request) {
    enqueue(request);
    if (request.stream == own_stream()) stream_->finish();
  }

  void run_from_host(const Request& request) {
    const dropin::DriverGuard guard;
    const DeviceCopy a(handle_.device(), request.a);
    const DeviceCopy out(handle_.device(), request.out);
    std::optional<DeviceCopy> b;
    if (request.op == TW_GEMM) b.emplace(handle_.device(), request.b);
    const DeviceCopy& right = b ? *b : out;
    a.upload(*stream_, request.a);
    right.upload(*stream_, request.b);

    Request staged = request;
    staged.a = a.matrices();
    staged.b = right.matrices();
    staged.out = out.matrices();
    staged.stream = own_stream();
    enqueue(staged);
    out.download(*stream_, request.out);
  }

 private:
  void enqueue(const Request& request) {
    const Call call = checked_call(call_for(request), addressing_);
    const ProfiledCall profiled(call.problem);
    dropin::note_problem(dropin::Api::python, call.problem, tag_);
    const auto [prepared, compiled] = handle_.enqueue(call.problem, call.arguments, call.submission);
    dropin::note_taken(dropin::Api::python, call.problem, prepared->kernel, prepared->reason, compiled);
  }

  Handle handle_;
  std::unique_ptr<Stream> stream_;
  Addressing addressing_;
  dropin::DeviceTag tag_;
};

Engine& engine_for(std::int32_t gpu) {
  dropin::claim_drivers();
  static std::mutex mutex;
  static auto* const engines =
      new std::map<std::int32_t, Engine>;  // never destroyed, so no driver is called at exit
  const std::lock_guard lock(mutex);
  if (const auto found = engines->find(gpu); found != engines->end()) return found->second;
  const std::shared_ptr<Device> device =
      gpu == kHost ? dropin::open_device_for_host_calls() : open_device(fmt::format("cuda:{}", gpu));
  return engines->try_emplace(gpu, device).first->second;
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

TW_EXPORT tw_status tw_python_run(const Request* request) {
  return status_after([request] {
    Engine& engine = engine_for(request->gpu);
    request->gpu == kHost ? engine.run_from_host(*request) : engine.run_on_device(*request);
  });
}

/// A call on this stream has finished when it returns.
TW_EXPORT tw_status tw_python_own_stream(std::int32_t gpu, void** stream) {
  return status_after([&] { *stream = engine_for(gpu).own_stream(); });
}

TW_EXPORT const char* tw_python_last_error() { return last_message.c_str(); }

TW_EXPORT const char* tw_python_version() { return TILEWRIGHT_VERSION; }

}  // namespace tw::python
