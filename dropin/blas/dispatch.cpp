#include "blas/dispatch.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "blas/core/guards.hpp"
#include "blas/core/host_times.hpp"
#include "blas/core/routing.hpp"
#include "common/call_size.hpp"
#include "common/dropin.hpp"
#include "common/invariance.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::dropin {
namespace {

/// A library with CBLAS's names alone cannot be given single tiles, so it starts again from the old output.
class OutputBackup {
 public:
  explicit OutputBackup(const HostCall& call)
      : output_(call.array({has_argument(call.problem.op, Argument::c) ? Slot::c : Slot::b}, call.problem,
                           output_of(call.problem))),
        packed_(output_.bytes()) {
    output_.pack(packed_.data(), 0, output_.columns());
  }

  void restore() const { output_.unpack(packed_.data(), 0, output_.columns()); }

 private:
  HostArray output_;
  std::vector<std::byte> packed_;
};

/// BLAS has no status to return.
[[noreturn]] void refuse(const Problem* problem, std::string_view cause) {
  note_refused(Api::blas, problem, cause);
  std::abort();
}

/// Has the device compute a valid call, and the host's BLAS whatever the device has left.
void compute(const HostCall& call, const HostBlas& host, const Original& original) {
  std::optional<Offloaded> done;
  std::optional<OutputBackup> backup;
  const auto offload = [&](Offloader& offloader, int threads) {
    if (original && !host.can_finish(call.problem)) backup.emplace(call);
    done = offloader.run(call, threads, original ? NonFinite::held_back : NonFinite::written);
    if (done->failure) std::rethrow_exception(done->failure);
  };
  const bool only_scales = call.alpha == 0.0 && original && forwarding() == Forwarding::automatic;
  std::optional<Refusal> refusal =
      only_scales ? Refusal{Verdict::too_small}
                  : route_host_call(call.problem, host.target.function, std::ref(offload));
  if (!refusal && done->is_finite) {
    const RemoteReceipt& receipt = done->receipt;
    return note_taken(Api::blas, call.problem, receipt.kernel, receipt.reason, receipt.compiled);
  }
  if (!refusal) refusal = {Verdict::not_finite};
  if (must_take(call.problem.op)) refuse(&call.problem, refusal->detail);
  if (!original) give_up(refusal->detail);
  note_forwarded(Api::blas, call.problem, refusal->verdict, refusal->detail);
  if (backup) backup->restore();
  if (backup || !done || !done->has_written())
    return forward(call.problem, host, original, refusal->verdict == Verdict::told_to && call.alpha != 0.0);
  host.finish(call, done->tiling, done->tiles_written);
}

/// Other libraries let pass some arguments that end a program in the reference, so a caller meets the
/// reference's checks only where it has asked for them.
bool leaves_errors_to(const HostBlas& host, const Routine& routine) {
  if (routine.naming != Naming::plain) return true;  // a renamed library has a renamed XERBLA
  return forwarding() != Forwarding::never && !host.has_callers_xerbla(routine);
}

}  // namespace

void give_up(std::string_view cause) {
  warn_once(
      fmt::format("cannot compute a call: {}, and there is no host BLAS or LAPACK to forward it to", cause));
  std::abort();
}

void forward(const Problem& problem, const HostBlas& host, const Original& original, bool could_be_taken,
             std::string_view driver) {
  const InsideHostBlas inside;
  if (could_be_taken && has_default_arithmetic() && !is_too_small(problem) && records_host_times())
    return time_host_call(problem, host.target.function, driver, original);
  original();
}

void dispatch(const Routine& routine, std::span<const Word> words, const HostBlas& host,
              const Original& original) {
  const Reading reading = read_host_call(routine, words);
  const bool is_ours_alone = must_take(routine.op);
  if (is_ours_alone && reading.unsupported)
    refuse(nullptr, "a size is 2^31 or more, or an option is not BLAS's");
  if (original && (reading.unsupported || (reading.illegal != 0 && leaves_errors_to(host, routine)))) {
    count_call(Api::blas, Verdict::unsupported);
    const InsideHostBlas inside;
    return original();
  }
  if (reading.illegal != 0)
    return host.report_illegal(name(routine.op), routine.type, routine.is_cblas, reading.illegal);
  if (reading.unsupported) give_up("a size is 2^31 or more");

  const HostCall& call = reading.call;
  const ProfiledCall profiled(call.problem, /*on_host=*/true);
  if (call.alpha != 0.0) note_problem(Api::blas, call.problem);
  compute(call, host, is_ours_alone ? Original() : original);
}

}  // namespace tw::dropin
