#include "blas/core/routing.hpp"

#include "blas/core/accelerator.hpp"
#include "blas/core/guards.hpp"
#include "blas/core/host_setting.hpp"
#include "common/call_size.hpp"
#include "common/dropin.hpp"
#include "common/guest.hpp"
#include "common/invariance.hpp"
#include "common/wins.hpp"

namespace tw::dropin {
namespace {

/// What `tune -- PROGRAM` has measured. Each measurement is a winner in the store: its kind of device is
/// `kind_with_driver`, its problem is dense, its candidate is the kind of device that computed, its time
/// includes the copies and a share of the helper's start, and the vendor's time is that of the host's
/// library.
struct StoredHostWins {
  StoredHostWins() {
    const std::vector<WinnerRecord> records = stored_winners(kHostKindPrefix);
    for (const WinnerRecord& record : records) by_setting.try_emplace(record.device, record.device, records);
  }

  std::map<std::string, Wins> by_setting;
};

Judgement judge_host_call(const Problem& problem, const void* function, std::string_view driver) {
  const auto& by_setting = of_this_process<StoredHostWins>().by_setting;
  const auto wins = by_setting.empty()
                        ? by_setting.end()
                        : by_setting.find(kind_with_driver(HostSetting(function).kind(), driver));
  if (wins == by_setting.end()) return {};
  Judgement judgement = wins->second.judge(densely_laid_out(problem));
  if (judgement.verdict == Verdict::vendor_faster) judgement.verdict = Verdict::host_faster;
  return judgement;
}

}  // namespace

std::optional<Refusal> route_host_call(const Problem& problem, const void* function, const Offload& offload,
                                       std::string_view driver) {
  const bool can_forward = function != nullptr && !must_take(problem.op);
  const Forwarding mode = can_forward ? forwarding() : Forwarding::never;
  if (mode == Forwarding::always) return Refusal{Verdict::told_to};
  if (can_forward && !has_default_arithmetic()) return Refusal{Verdict::other_arithmetic};
  if (mode == Forwarding::automatic && is_too_small(problem)) return Refusal{Verdict::too_small};

  const Unnoticed unnoticed;
  try {
    const Judgement judgement =
        mode == Forwarding::never ? Judgement{Verdict::taken} : judge_host_call(problem, function, driver);
    if (judgement.verdict != Verdict::taken) return Refusal{judgement.verdict};

    const int threads = HostSetting(function).threads;
    std::optional<Refusal> refusal;
    with_offloader(threads, [&](Offloader& offloader) {
      if (judgement.winner != nullptr && judgement.winner->candidate != offloader.device().kind()) {
        refusal = {Verdict::not_tuned, "the win was measured on " + judgement.winner->candidate};
      } else {
        offload(offloader, threads);
        if (const Winner* win = judgement.winner) note_saving(win->vendor_us.value_or(0) - win->us);
      }
    });
    return refusal;
  } catch (const std::exception& error) {
    return refusal_after(error);
  }
}

Refusal refusal_after(const std::exception& error) {
  const auto* const ours = dynamic_cast<const Error*>(&error);
  const tw_status status = ours != nullptr ? ours->status() : TW_OUT_OF_MEMORY;
  const std::string_view message = error.what();
  const std::string cause(message.substr(0, message.find('\n')));
  if (status == TW_UNSUPPORTED) return {Verdict::unsupported, cause};
  if (status == TW_NO_DEVICE) return {Verdict::no_device, cause};
  if (status == TW_INVALID_ARGUMENT) {
    warn_once(fmt::format("{}; leaving every call to the host's BLAS", cause));
    return {Verdict::no_device, cause};
  }
  if (status != TW_OUT_OF_MEMORY)
    warn_once(fmt::format("the host's BLAS takes over from the device: {}", cause));
  return {Verdict::failed, cause};
}

}  // namespace tw::dropin
