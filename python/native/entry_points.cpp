#include "common/dropin.hpp"
#include "engine.hpp"
#include "host_request.hpp"
#include "problem/error.hpp"

namespace tw::python {
namespace {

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
    if (request->gpu != kHost)
      engine_for(request->gpu).run(with_vectors(checked_call(call_for(*request), Addressing{})));
  });
}

TW_EXPORT tw_status tw_python_run_lapack(const LapackRequest* request, bool* is_done) {
  return status_after([&] {
    *is_done = request->gpu != kHost || run_from_host(*request);
    if (request->gpu == kHost) return;
    for (const tw_call& call : calls_for(*request))
      engine_for(request->gpu).run(checked_call(call, Addressing{}));
  });
}

TW_EXPORT tw_status tw_python_run_step(const StepRequest* request, bool* is_done) {
  return status_after([&] {
    *is_done = request->gpu != kHost || run_from_host(*request);
    if (request->gpu == kHost) return;
    engine_for(request->gpu).run({request->step.problem(), request->operands.on_device(), {request->stream}});
  });
}

/// A call on this stream has finished when it returns.
TW_EXPORT tw_status tw_python_own_stream(std::int32_t gpu, void** stream) {
  return status_after([&] { *stream = engine_for(gpu).own_stream(); });
}

TW_EXPORT const char* tw_python_last_error() { return last_message.c_str(); }

TW_EXPORT const char* tw_python_version() { return TILEWRIGHT_VERSION; }

}  // namespace tw::python
