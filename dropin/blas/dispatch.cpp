#include "blas/dispatch.hpp"

#include <pthread.h>

#include <cstdlib>
#include <mutex>

#include "blas/core/guards.hpp"
#include "blas/core/offloader.hpp"
#include "blas/core/threshold.hpp"
#include "common/dropin.hpp"
#include "problem/error.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::dropin {
namespace {

/// No driver survives a fork, and the program itself may have started one.
std::atomic<bool> is_forked = false;
__attribute__((constructor)) void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
}

[[noreturn]] void give_up(std::string_view cause) {
  warn_once(fmt::format("cannot compute a BLAS call: {}, and there is no host BLAS to forward it to", cause));
  std::abort();
}

struct Refusal {
  Verdict verdict;
  std::string detail;
};

tw_status status_of(const std::exception& error) {
  const auto* const ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr ? ours->status() : TW_OUT_OF_MEMORY;
}

/// The process's device, which calls take turns on.
class Accelerator {
 public:
  /// Nothing has been written where it refuses.
  std::optional<Refusal> compute(const HostCall& call, const HostBlas& host, bool may_weigh) {
    const std::lock_guard lock(mutex_);
    if (lost_) return lost_;
    const DriverGuard guard;
    try {
      if (!offloader_) start();
    } catch (const std::exception& error) {
      if (status_of(error) == TW_INVALID_ARGUMENT)
        warn_once(fmt::format("{}; leaving every call to the host's BLAS", error.what()));
      return lost_ = {Verdict::no_device, error.what()};
    }
    try {
      if (may_weigh && !favours_device(call.problem, host)) return Refusal{Verdict::host_faster};
      offload(call, host);
      return std::nullopt;
    } catch (const std::exception& error) {
      return after_failure(error);
    }
  }

 private:
  void start() {
    claim_drivers();
    const std::shared_ptr<Device> device = open_device_for_host_calls();
    offloader_.emplace(device, open_catalog({}), staging_memory(device->info()));
  }

  bool favours_device(const Problem& problem, const HostBlas& host) {
    return thresholds_[{host.naming, problem.type}].favours_device(
        problem, [&](Index order) { return device_wins(problem.type, order, host, *offloader_); });
  }

  void offload(const HostCall& call, const HostBlas& host) {
    const Offloaded done = offloader_->run(call);
    if (!done.failure) {
      const Prepared nothing{"none", "nothing to compute"};
      const Prepared& first = done.receipt.prepared ? *done.receipt.prepared : nothing;
      return note_taken(Api::blas, call.problem, first.kernel, first.reason, done.receipt.compiled);
    }
    try {
      std::rethrow_exception(done.failure);
    } catch (const std::exception& error) {
      if (!done.has_written()) throw;
      note_forwarded(Api::blas, call.problem, after_failure(error).verdict, error.what());
      try {
        host.finish(call, done.tiling, done.tiles_written);
      } catch (const std::exception&) {
        give_up(error.what());
      }
    }
  }

  Refusal after_failure(const std::exception& error) {
    const tw_status status = status_of(error);
    if (status == TW_UNSUPPORTED) return {Verdict::unsupported, error.what()};
    const std::string_view message = error.what();
    Refusal refusal{Verdict::failed, std::string(message.substr(0, message.find('\n')))};
    if (status == TW_OUT_OF_MEMORY) return refusal;  // that may pass
    warn_once(fmt::format("the host's BLAS takes over from the device: {}", refusal.detail));
    return *(lost_ = refusal);
  }

  std::mutex mutex_;
  std::optional<Offloader> offloader_;
  std::map<std::pair<Naming, Type>, Threshold> thresholds_;
  std::optional<Refusal> lost_;
};

std::optional<Refusal> try_device(const HostCall& call, const HostBlas& host, bool can_forward) {
  const bool may_weigh = can_forward && forwarding() == Forwarding::automatic;
  if (can_forward && forwarding() == Forwarding::always) return Refusal{Verdict::told_to};
  if (may_weigh && (call.alpha == 0.0 || is_too_small(call.problem))) return Refusal{Verdict::too_small};
  if (is_forked) return Refusal{Verdict::no_device, "this process is a fork"};
  static auto* const accelerator = new Accelerator;  // never destroyed, so no driver is called at exit
  return accelerator->compute(call, host, may_weigh);
}

/// Other libraries let pass some arguments that end a program in the reference, so a caller meets the
/// reference's checks only where it has asked for them.
bool leaves_errors_to(const HostBlas& host, const Routine& routine) {
  if (routine.naming != Naming::plain) return true;  // a renamed library has a renamed XERBLA
  return forwarding() != Forwarding::never && !host.has_callers_xerbla(routine);
}

}  // namespace

void dispatch(const Routine& routine, std::span<const Word> words, const HostBlas& host,
              const Original& original) {
  const Reading reading = read_host_call(routine, words);
  if (original && (reading.unsupported || (reading.illegal != 0 && leaves_errors_to(host, routine)))) {
    count_call(Api::blas, Verdict::unsupported);
    const InsideHostBlas inside;
    return original();
  }
  if (reading.illegal != 0) return host.report_illegal(routine, reading.illegal);
  if (reading.unsupported) give_up("a size is 2^31 or more");

  const HostCall& call = reading.call;
  const ProfiledCall profiled(call.problem, /*on_host=*/true);
  if (call.alpha != 0.0) note_problem(Api::blas, call.problem);
  const std::optional<Refusal> refusal = try_device(call, host, original != nullptr);
  if (!refusal) return;
  if (!original) give_up(refusal->detail);
  note_forwarded(Api::blas, call.problem, refusal->verdict, refusal->detail);
  const InsideHostBlas inside;
  original();
}

}  // namespace tw::dropin
