#include "cli/tune_host.hpp"

#include <algorithm>
#include <set>

#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "cli/sample_call.hpp"
#include "cli/tune_progress.hpp"
#include "common/wins.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/json.hpp"
#include "store/store.hpp"

namespace tw::cli {
namespace {

/// The median of a few calls, after one that compiles.
double steady_us(const dropin::HostTime& host, dropin::Offloader& offloader) {
  constexpr std::size_t kMostRuns = 9;
  constexpr std::size_t kLeastRuns = 3;
  constexpr double kEnoughUs = 3e5;
  SampleCall call(host.problem);
  call.run_us(offloader, host.threads);
  std::vector<double> times;
  for (double spent = 0; times.size() < kMostRuns && (times.size() < kLeastRuns || spent < kEnoughUs);) {
    spent += times.emplace_back(call.run_us(offloader, host.threads));
    if (spent > kEnoughUs && std::ranges::min(times) > 2 * host.us) break;  // it has lost
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

double gain_us(const HostResult& result) {
  return result.us ? std::max(result.host.us - *result.us, 0.0) : 0;
}

std::optional<WinnerRecord> stored(const Store& store, const HostResult& result) {
  return store.winner(result.host.kind(), result.host.problem);
}

/// Each call bears the starts in proportion to its gain. So either the program gains as a whole, or none of
/// its calls is taken.
void share_out_the_start(std::span<HostResult> results, const Store& store,
                         const std::function<double()>& start_us) {
  if (std::ranges::none_of(results, gain_us)) return;
  double total_gain_us = 0;
  std::set<pid_t> processes;
  for (const HostResult& result : results) {
    double gain = gain_us(result);
    if (const auto earlier = result.us ? std::nullopt : stored(store, result))
      gain = std::max(earlier->vendor_us.value_or(0) - earlier->us, 0.0);
    total_gain_us += gain * result.host.calls;
    if (gain > 0) processes.insert(result.host.processes.begin(), result.host.processes.end());
  }
  const double starts_us = start_us() * std::ssize(processes);
  for (HostResult& result : results) result.start_us = starts_us * gain_us(result) / total_gain_us;
}

/// Where the time ran out, `run` goes by an earlier measurement.
void recall_unmeasured(std::span<HostResult> results, const Store& store) {
  for (HostResult& result : results) {
    const auto earlier = result.us || result.error ? std::nullopt : stored(store, result);
    if (!earlier || !earlier->vendor_us) continue;
    result.device = earlier->candidate;
    result.us = earlier->us;
    result.host.us = *earlier->vendor_us;
  }
}

/// The calls of one HostSetting.
class HostMeasurement {
 public:
  HostMeasurement(std::span<HostResult> results, const TunerOptions& options)
      : results_(results),
        store_(options.store),
        helper_{library_folder(), results.front().host.threads,
                options.devices.empty() ? "" : options.devices.front(), options.store} {}

  void run(const std::function<bool()>& is_over) {
    put_unmeasured_first(results_, store_);
    std::optional<dropin::Offloader> offloader;
    for (HostResult& result : results_) {
      if (is_over()) break;
      try {
        if (!offloader) offloader.emplace(helper_);
        result.device = offloader->device().kind();
        result.us = steady_us(result.host, *offloader);
      } catch (const std::exception& error) {
        result.error = error.what();
        offloader.reset();
      }
    }
    offloader.reset();
    keep_results(results_, store_, [this] { return start_us(); });
  }

 private:
  /// What a process pays once, with its kernels in the store: the helper, its driver, and each first call.
  double start_us() const {
    std::optional<dropin::Offloader> offloader;
    double us = microseconds_of([&] { offloader.emplace(helper_); });
    for (const HostResult& result : results_) {
      if (gain_us(result) == 0) continue;
      us += std::max(SampleCall(result.host.problem).run_us(*offloader, helper_.threads) - *result.us, 0.0);
    }
    return us;
  }

  std::span<HostResult> results_;
  Store store_;
  dropin::HelperOptions helper_;
};

std::string label_of(const dropin::HostTime& host) {
  return host.driver.empty() ? describe(host.problem)
                             : fmt::format("{} ({})", describe(host.problem), host.driver);
}

std::string outcome_of(const HostResult& result) {
  if (result.error) return "failed: " + result.error->substr(0, result.error->find('\n'));
  if (!result.us) return "unfinished";
  if (result.is_taken()) return "taken";
  HostResult started = result;
  started.start_us = 0;
  return started.is_taken() ? "forwarded: too few calls to repay the start" : "forwarded";
}

}  // namespace

bool HostResult::is_taken() const { return us && dropin::is_win(host.problem, host.us, *us + start_us); }

void put_unmeasured_first(std::span<HostResult> results, const Store& store) {
  std::stable_partition(results.begin(), results.end(),
                        [&](const HostResult& result) { return !stored(store, result); });
}

void keep_results(std::span<HostResult> results, const Store& store,
                  const std::function<double()>& start_us) {
  share_out_the_start(results, store, start_us);
  for (const HostResult& result : results) {
    if (!result.us) continue;
    store.set_winner({.device = result.host.kind(),
                      .problem = to_key(result.host.problem),
                      .candidate = result.device,
                      .us = *result.us + result.start_us,
                      .vendor_us = result.host.us,
                      .measured_at = current_timestamp()});
  }
  recall_unmeasured(results, store);
}

std::vector<HostResult> measure_host_calls(const std::vector<dropin::HostTime>& times,
                                           const TunerOptions& options) {
  constexpr double kLeastSeconds = 0.1;  // no helper starts in less
  const auto start = std::chrono::steady_clock::now();
  const auto is_over = [&] {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    return Interruption::flag() || (options.budget_s && spent.count() + kLeastSeconds > *options.budget_s);
  };
  std::vector<HostResult> results;
  results.reserve(times.size());
  for (const dropin::HostTime& time : times) results.push_back({time});
  if (results.empty()) return results;
  if (is_over()) {
    recall_unmeasured(results, Store(options.store));
    return results;
  }

  warn(fmt::format("timing {} from host memory, copies included", counted(std::ssize(times), "problem")));
  const Interruption interruption;
  const auto kind_of_host = [](const HostResult& result) { return result.host.setting; };
  std::ranges::stable_sort(results, {}, kind_of_host);
  for (auto first = results.begin(); first != results.end();) {
    const auto end = std::ranges::upper_bound(results, first->host.setting, {}, kind_of_host);
    HostMeasurement({first, end}, options).run(is_over);
    first = end;
  }
  return results;
}

std::string host_table(const std::vector<HostResult>& results) {
  std::string text;
  for (auto result = results.begin(); result != results.end();) {
    const std::string& setting = result->host.setting;
    const bool is_pytorch = result->api == dropin::Api::pytorch;
    Table table(
        {"problem", "calls", "its own us", "with copies us", "with start us", "speed-up", "under run"});
    for (; result != results.end() && result->host.setting == setting; ++result) {
      const auto in_all = result->us ? std::optional(*result->us + result->start_us) : std::nullopt;
      table.add({label_of(result->host), std::to_string(result->host.calls), format_time(result->host.us),
                 format_time(result->us), format_time(in_all),
                 in_all ? fmt::format("{:.2f}x", result->host.us / *in_all) : "-", outcome_of(*result)});
    }
    text += fmt::format(
        "\n{} ({})\n{}",
        is_pytorch ? "Against the program's own PyTorch" : "From host memory, against the program's own BLAS",
        setting, table.text());
  }
  return text;
}

Json host_json(const std::vector<HostResult>& results) {
  Json rows = Json::array();
  for (const HostResult& result : results) {
    Json row = to_json(result.host.problem);
    row.update({{"host", result.host.kind()},
                {"calls", result.host.calls},
                {"host_us", result.host.us},
                {"us", result.us ? Json(*result.us) : Json()},
                {"start_us", result.us ? Json(result.start_us) : Json()},
                {"taken", result.is_taken()},
                {"error", result.error ? Json(*result.error) : Json()}});
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace tw::cli
