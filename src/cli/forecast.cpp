#include "cli/forecast.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "blas/core/lapack_reading.hpp"
#include "cli/as_called.hpp"
#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "common/dropin.hpp"
#include "common/wins.hpp"
#include "problem/columns.hpp"
#include "problem/json.hpp"

namespace tw::cli {
namespace {

using dropin::is_win;
using Outcome = Prospect::Outcome;

constexpr std::size_t kShownProspects = 10;
/// Nobody could measure a smaller saving of a program's time.
constexpr double kLeastSavedShare = 0.01;

std::string_view outcome_text(Outcome outcome) {
  constexpr std::array<std::string_view, 6> kTexts = {"taken",
                                                      "forwarded: we are no faster",
                                                      "forwarded: another of its routines is as fast",
                                                      "forwarded: too few calls",
                                                      "forwarded: not measured",
                                                      "forwarded: tuning failed"};
  return kTexts[static_cast<std::size_t>(outcome)];
}

/// Calls of the Python package and batch-invariant ones are taken, whatever they were measured against.
bool is_always_ours(const Prospect& prospect) {
  return prospect.library == name(dropin::Api::python) || prospect.problem.batch_invariant;
}

Prospect host_prospect(const HostResult& result) {
  const dropin::HostTime& host = result.host;
  Prospect prospect{host.problem, std::string(name(result.api)), host.calls};
  if (host.us > 0) prospect.before_us = result.alone_us.value_or(host.us);
  prospect.is_on_host = host.threads > 0;
  if (result.error) prospect.outcome = Outcome::failed;
  if (!result.us) return prospect;
  prospect.after_us = *result.us + result.start_us;
  prospect.start_share_us = result.start_us;
  prospect.outcome = result.is_taken()                           ? Outcome::taken
                     : is_win(host.problem, host.us, *result.us) ? Outcome::too_few_calls
                                                                 : Outcome::no_faster;
  prospect.store_device = host.kind();
  return prospect;
}

/// Corrects the tuner's times by what was seen of the program's own calls.
void apply_sighting(const WinnerRecord& winner, const dropin::TalliedProblem& seen,
                    const std::vector<WinnerRecord>& as_called, Prospect& prospect) {
  const Problem& problem = prospect.problem;
  const auto record = std::ranges::find_if(as_called, [&](const WinnerRecord& one) {
    return one.problem == winner.problem && one.device == dropin::as_called(winner.device);
  });
  if (record != as_called.end() && winner.vendor_us) {
    prospect.before_us = record->vendor_us;
    prospect.after_us = record->us;
    prospect.calls_on_triangles = seen.triangles.calls;
    prospect.outcome = dropin::is_win_as_called({problem, "", winner.us, winner.vendor_us},
                                                {problem, "", record->us, record->vendor_us})
                           ? Outcome::taken
                           : Outcome::no_faster;
  } else if (dropin::time_depends_on_call(problem)) {
    prospect.before_us = seen.device_us;
    if (prospect.outcome == Outcome::no_faster && is_win(problem, seen.device_us, winner.us))
      prospect.outcome = Outcome::other_routine;
  } else if (winner.vendor_us && seen.device_us > 0 && seen.device_us < *winner.vendor_us) {
    // The tuner's unbroken run of products lowers the GPU's clock, for both libraries alike.
    prospect.before_us = seen.device_us;
    prospect.after_us = winner.us * seen.device_us / *winner.vendor_us;
  }
}

Prospect device_prospect(const TuneResult& result, const Sightings& sightings,
                         const std::vector<WinnerRecord>& as_called) {
  const Shape& shape = result.shape;
  Prospect prospect{shape.problem, shape.group, shape.calls};
  if (result.error) prospect.outcome = Outcome::failed;
  if (!result.winner) return prospect;
  const WinnerRecord& winner = *result.winner;
  const bool is_ours = is_always_ours(prospect);
  prospect.before_us = is_ours ? winner.untuned_us : winner.vendor_us;
  prospect.after_us = winner.us;
  if (prospect.before_us)
    prospect.outcome =
        is_win(shape.problem, prospect.before_us, winner.us) ? Outcome::taken : Outcome::no_faster;
  if (const auto* const seen = is_ours ? nullptr : sighting_of(shape.problem, winner.device, sightings))
    apply_sighting(winner, *seen, as_called, prospect);
  if (!is_ours) prospect.store_device = winner.device;
  for (const dropin::Api api : {dropin::Api::clblas, dropin::Api::clblast}) {
    if (shape.group == name(api)) prospect.store_device = dropin::rivalry(api, winner.device);
  }
  return prospect;
}

/// Whether PyTorch seems to make this call of cuSOLVER or cuBLAS for one of its own, which `run` takes whole.
bool is_inside(const Shape& shape, const HostResult& outer) {
  if (shape.group != name(dropin::Api::cusolver) && shape.group != name(dropin::Api::cublas)) return false;
  const Problem& inner = shape.problem;
  const Problem& whole = outer.host.problem;
  return outer.alone_us && outer.is_taken() && dropin::is_lapack(inner.op) && inner.type == whole.type &&
         (inner.m == whole.m || (inner.m == whole.n && inner.n == whole.m));
}

Index count_of(const Forecast& forecast, Outcome outcome) {
  return std::ranges::count(forecast.prospects, outcome, &Prospect::outcome);
}

/// PyTorch's calls hold those that it makes of LAPACK or cuSOLVER. This is the most that can be in both.
double counted_twice_us(const std::vector<Prospect>& prospects, bool on_host) {
  double outer_us = 0;
  double inner_us = 0;
  for (const Prospect& one : prospects) {
    if (one.is_on_host != on_host) continue;
    if (one.library == name(dropin::Api::pytorch)) {
      if (on_host || one.outcome != Outcome::taken) outer_us += one.spent_us();  // see is_inside
    } else if (dropin::is_lapack(one.problem.op)) {
      inner_us += one.spent_us();
    }
  }
  return std::min(outer_us, inner_us);
}

std::string_view fate_of(const Prospect& prospect) {
  return is_always_ours(prospect) ? "always ours" : outcome_text(prospect.outcome);
}

std::string prospects_table(const std::vector<Prospect>& prospects) {
  if (prospects.empty()) return "";
  Table table({"problem", "library", "calls", "its time", "speed-up", "saved", "under run"});
  for (const Prospect& one : std::span(prospects).first(std::min(prospects.size(), kShownProspects))) {
    table.add({describe(one.problem) + (one.calls_on_triangles > 0 ? ", on triangles" : ""), one.library,
               std::to_string(one.calls), one.before_us ? format_duration(one.spent_us()) : "-",
               one.before_us && one.after_us ? fmt::format("{:.2f}x", *one.before_us / *one.after_us) : "-",
               one.saved_us() > 0 ? format_duration(one.saved_us()) : "-", std::string(fate_of(one))});
  }
  if (prospects.size() <= kShownProspects) return table.text() + '\n';
  return fmt::format("{}and {} more; -v shows them\n\n", table.text(), prospects.size() - kShownProspects);
}

std::string time_sentences(const Forecast& forecast) {
  const RecordedRun& run = forecast.run;
  std::string text =
      run.is_whole ? fmt::format("The program took {}.", format_duration(run.us))
                   : fmt::format("The program ran for {}, and did not finish.", format_duration(run.us));
  const double spent_us = forecast.spent_us();
  if (spent_us > run.us) {
    text += fmt::format(" Calls that we can serve add up to {}, so they must overlap.",
                        format_duration(spent_us));
  } else if (spent_us > 0) {
    text += fmt::format(" Calls that we can serve took {} of that ({}).", format_duration(spent_us),
                        format_share(spent_us / run.us));
  }
  return text + '\n';
}

std::string saving_sentence(const Forecast& forecast) {
  if (const auto reason = forecast.why_no_gain())
    return fmt::format("There is nothing to gain here: {}.{}\n", *reason,
                       forecast.gain_us() > 0 ? " As it is, the program is best run by itself." : "");
  const bool needs_run = std::ranges::any_of(forecast.prospects, [](const Prospect& one) {
    return one.saved_us() > 0 && !one.store_device.empty();
  });
  const double us = forecast.run.us;
  return fmt::format("{} should save about {}{}, which is {:.2f} times as fast.\n",
                     needs_run ? "`tilewright run`" : "The tuned kernels",
                     format_duration(forecast.saved_us()), forecast.run.is_whole ? "" : " of that stretch",
                     us / (us - forecast.saved_us()));
}

/// What the figures rest on, and what they leave out.
std::vector<std::string> caveats_of(const Forecast& forecast) {
  const auto has_times = [&](bool of_host) {
    return std::ranges::any_of(
        forecast.prospects, [&](const Prospect& one) { return one.before_us && one.is_on_host == of_host; });
  };
  const RecordedRun& run = forecast.run;
  const Index open = count_of(forecast, Outcome::unmeasured) + count_of(forecast, Outcome::failed);
  std::vector<std::string> caveats;
  if (has_times(true))
    caveats.emplace_back(
        "Calls of one problem all count as the fastest of them, so their time is a lower bound.");
  if (has_times(false)) {
    caveats.emplace_back(
        "Calls on a device are asynchronous, so the program gains only while it waits for the device.");
  }
  if (std::ranges::any_of(forecast.prospects, &Prospect::start_share_us))
    caveats.emplace_back("A speed-up includes the copies, and the calls' share of starting the device.");
  if (run.has_unseen_replays)
    caveats.emplace_back("Some graphs were not seen to run, so their calls count once.");
  if (!run.is_whole) caveats.emplace_back("The stretch includes the program's start; the rest may differ.");
  if (run.small_calls > 0 && !forecast.prospects.empty())
    caveats.push_back(fmt::format("Not counted: {}{} too small to repay a transfer.",
                                  run.has_more_small_calls ? "at least " : "",
                                  counted(run.small_calls, "call")));
  if (open > 0)
    caveats.push_back(fmt::format("No saving is counted for {} not measured.", counted(open, "problem")));
  return caveats;
}

}  // namespace

double Prospect::saved_us() const {
  if (outcome != Outcome::taken) return 0;
  return (before_us.value_or(0) - after_us.value_or(0)) * static_cast<double>(calls);
}

bool is_piece_of_call(const Shape& shape) {
  return shape.group == name(dropin::Api::blas) || shape.group == name(dropin::Api::pytorch);
}

std::vector<Prospect> prospects_of(const std::vector<TuneResult>& results,
                                   const std::vector<HostResult>& host_results, const Sightings& sightings,
                                   const std::vector<WinnerRecord>& as_called) {
  std::vector<Prospect> prospects;
  std::ranges::transform(host_results, std::back_inserter(prospects), host_prospect);
  for (const TuneResult& result : results) {
    const auto holds_it = [&](const HostResult& outer) { return is_inside(result.shape, outer); };
    if (!is_piece_of_call(result.shape) && std::ranges::none_of(host_results, holds_it))
      prospects.push_back(device_prospect(result, sightings, as_called));
  }
  std::ranges::stable_sort(prospects, std::greater{},
                           [](const Prospect& one) { return std::pair(one.saved_us(), one.spent_us()); });
  return prospects;
}

double Forecast::spent_us() const {
  double us = 0;
  for (const Prospect& prospect : prospects) us += prospect.spent_us();
  return us - counted_twice_us(prospects, /*on_host=*/true) - counted_twice_us(prospects, /*on_host=*/false);
}

double Forecast::gain_us() const {
  double us = 0;
  for (const Prospect& prospect : prospects) us += prospect.saved_us();
  return spent_us() > run.us ? us * run.us / spent_us() : us;
}

double Forecast::saved_us() const { return std::max(gain_us() - (run.is_whole ? start_us : 0), 0.0); }

std::optional<std::string> Forecast::why_no_gain() const {
  if (saved_us() >= kLeastSavedShare * run.us) return std::nullopt;
  if (gain_us() >= kLeastSavedShare * run.us) {
    return fmt::format("the calls get {} faster, but `run` takes {} to start. A longer run would gain",
                       format_duration(gain_us()), format_duration(start_us));
  }
  if (gain_us() > 0) {
    return fmt::format("the calls get {} faster, which is {} of their time but under 1% of the program's",
                       format_duration(gain_us()), format_share(gain_us() / spent_us()));
  }
  if (prospects.empty()) {
    return run.small_calls == run.calls ? "every call is too small to repay a transfer to a device"
                                        : "the program's own library could not be timed";
  }
  double winnable_us = 0;
  for (const Prospect& one : prospects)
    winnable_us += one.outcome == Outcome::too_few_calls ? one.spent_us() : 0;
  if (winnable_us > 0 && winnable_us >= spent_us() / 10)  // not for a minor problem among many losses
    return "our kernels are faster once the device has started, but there are too few calls to repay that "
           "start. A longer run may gain";
  if (count_of(*this, Outcome::unmeasured) > 0)
    return "not every problem is measured yet, and none has won so far. The same command goes on from here";
  if (count_of(*this, Outcome::other_routine) > 0)
    return "our kernels beat a routine that the program calls, but not its library's fastest for that job";
  if (count_of(*this, Outcome::no_faster) == 0 && winnable_us == 0) return "no problem could be tuned";
  return "what the program calls now is as fast as our kernels, or faster";
}

std::string forecast_text(const Forecast& forecast) {
  std::string text =
      prospects_table(forecast.prospects) + time_sentences(forecast) + saving_sentence(forecast);
  for (const std::string& caveat : caveats_of(forecast)) text += fmt::format("- {}\n", caveat);
  return text;
}

Json forecast_json(const Forecast& forecast) {
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  Json rows = Json::array();
  for (const Prospect& one : forecast.prospects) {
    Json row = to_json(one.problem);
    row.update({{"library", one.library},
                {"calls", one.calls},
                {"calls_on_triangles", one.calls_on_triangles},
                {"before_us", or_null(one.before_us)},
                {"us", or_null(one.after_us)},
                {"start_share_us", one.start_share_us},
                {"saved_us", one.saved_us()},
                {"outcome", fate_of(one)}});
    rows.push_back(std::move(row));
  }
  return {{"program_us", forecast.run.us},   {"finished", forecast.run.is_whole},
          {"calls_us", forecast.spent_us()}, {"start_us", forecast.start_us},
          {"saved_us", forecast.saved_us()}, {"nothing_to_gain", or_null(forecast.why_no_gain())},
          {"caveats", caveats_of(forecast)}, {"problems", std::move(rows)}};
}

}  // namespace tw::cli
