#include "blas/core/guards.hpp"
#include "common/dropin.hpp"
#include "common/guest.hpp"
#include "torch_route.hpp"

namespace tw::python {
namespace {

using dropin::Verdict;

/// What the texts of this thread's last Answer point to.
thread_local std::string last_detail;

}  // namespace

struct Answer {
  std::int32_t verdict;
  const char* detail;  ///< Why not; or for a step that has run, the kind of device.
};

struct OpenedRoute {
  TorchRoute* route;  ///< Null where the sizes make no problem.
  const char* kind;
  Index scratch_bytes;
  bool is_recorded;
};

static_assert(static_cast<int>(Verdict::unsupported) == 6 && static_cast<int>(Verdict::failed) == 8,
              "the Python code has these numbers");

namespace {

template <class Body>
Answer answer_of(const Body& body) noexcept {
  const dropin::Unnoticed unnoticed;
  Decision decision;
  try {
    decision = body();
  } catch (const std::exception& error) {
    decision = decision_after(error);
  }
  last_detail = std::move(decision.detail);
  return {static_cast<std::int32_t>(decision.verdict), last_detail.c_str()};
}

/// A count or a line of the log that cannot be written is not the program's trouble.
template <class Body>
void quietly(const Body& body) noexcept {
  try {
    body();
  } catch (const std::exception&) {
  }
}

}  // namespace

TW_EXPORT bool tw_python_torch_is_of_interest(const char* variant) {
  bool result = false;
  quietly([&] { result = is_of_interest(variant); });
  return result;
}

TW_EXPORT Answer tw_python_torch_open(const TorchRequest* request, OpenedRoute* opened) {
  return answer_of([&] {
    auto route = std::make_unique<TorchRoute>(*request);
    *opened = {nullptr, route->kind().c_str(), route->scratch_bytes(), route->is_recorded()};
    opened->route = route.release();
    return opened->route->decision();
  });
}

TW_EXPORT void tw_python_torch_close(TorchRoute* route) { delete route; }

TW_EXPORT Answer tw_python_torch_run(const TorchRoute* route, std::int32_t step, const Operands* operands,
                                     void* stream) {
  const bool can_compute = !route->is_on_host() || dropin::has_default_arithmetic();
  return answer_of([&] {
    return can_compute ? Decision{Verdict::taken, route->run(step, *operands, stream)}
                       : Decision{Verdict::other_arithmetic};
  });
}

TW_EXPORT void tw_python_torch_note_taken(const TorchRoute* route) {
  quietly([&] { route->note_taken(); });
}

/// Without a route, the call is counted but not logged.
TW_EXPORT void tw_python_torch_note_forwarded(const TorchRoute* route, std::int32_t verdict,
                                              const char* detail) {
  quietly([&] {
    if (route != nullptr) return route->note_forwarded(static_cast<Verdict>(verdict), detail);
    dropin::count_call(dropin::Api::pytorch, static_cast<Verdict>(verdict), detail);
  });
}

/// These two go around a forwarded call of a route that is recorded.
TW_EXPORT dropin::CallTimer* tw_python_torch_start_timer() {
  return std::make_unique<dropin::CallTimer>(dropin::Api::pytorch).release();
}

TW_EXPORT void tw_python_torch_stop_timer(const TorchRoute* route, dropin::CallTimer* timer) {
  quietly([&] { route->note_time(std::unique_ptr<dropin::CallTimer>(timer)->stop()); });
}

}  // namespace tw::python
