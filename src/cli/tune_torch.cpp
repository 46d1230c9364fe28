#include "cli/tune_torch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "cli/tune_progress.hpp"
#include "common/wins.hpp"
#include "device/backends.hpp"
#include "problem/error.hpp"
#include "problem/json.hpp"

namespace tw::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// A process that is killed may leave half a line.
std::vector<Json> json_lines(const std::string& path) {
  std::vector<Json> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (Json value = Json::parse(line, nullptr, false); value.is_object()) lines.push_back(std::move(value));
  }
  return lines;
}

/// The calls that one Python made on GPUs, or on the host with one number of threads. Each round is a
/// process.
class TorchRace {
 public:
  TorchRace(std::span<HostResult> results, const std::map<std::string, Json>& notes,
            const TunerOptions& options, Clock::time_point deadline)
      : results_(results), notes_(notes), options_(options), deadline_(deadline) {}

  void run() {
    const Store store(options_.store);
    put_unmeasured_first(results_, store);
    time_both();
    const double start_us = confirm_wins();
    keep_results(results_, store, [start_us] { return start_us; });
  }

 private:
  enum class Round : std::uint8_t { both, confirm };

  /// PyTorch has the drop-ins behind it, as it will under `run`, so a win is also one over what they take.
  void time_both() {
    std::vector<HostResult*> all;
    for (HostResult& result : results_) all.push_back(&result);
    const std::chrono::duration<double> left = deadline_ - Clock::now();
    for_each_answer(Round::both, all, left.count(), [](const Json& answer, HostResult& result) {
      result.us = answer.at("us");
      result.device = answer.at("device");
    });
  }

  /// Times PyTorch by itself, since forwarding slows its loop over a batch. Returns what our first calls take
  /// beyond later ones, now that their kernels are in the store.
  double confirm_wins() {
    std::vector<HostResult*> faster;
    for (HostResult& result : results_) {
      if (result.us && *result.us < result.host.us) faster.push_back(&result);
    }
    double start_us = 0;
    const std::size_t answered =
        for_each_answer(Round::confirm, faster, kConfirmSeconds, [&](const Json& answer, HostResult& result) {
          if (result.host.threads == 0) result.alone_us = answer.at("pytorch_us");
          if (result.us < result.host.us)
            start_us += std::max(answer.at("first_us").get<double>() - result.us.value_or(0), 0.0);
        });
    for (HostResult* const result : std::span(faster).subspan(answered)) result->us.reset();
    return start_us;
  }

  /// Notes errors, and PyTorch's least time so far. Returns how many calls there was time for.
  std::size_t for_each_answer(Round round, const std::vector<HostResult*>& calls, double seconds,
                              const std::function<void(const Json&, HostResult&)>& read) const {
    if (calls.empty() || seconds <= 0 || Interruption::flag()) return 0;
    std::vector<Json> answers;
    try {
      answers = ask(round, calls, seconds);
    } catch (const Error& error) {
      answers.assign(calls.size(), Json{{"error", error.what()}});
    }
    for (std::size_t i = 0; i < answers.size(); ++i) {
      HostResult& result = *calls.at(i);
      if (answers[i].contains("error")) {
        result.error = answers[i].at("error");
        result.us.reset();
        continue;
      }
      // On the host, the program's own calls may have been faster: on easier matrices, or side by side.
      const double us = answers[i].at("pytorch_us");
      result.host.us = result.host.us > 0 ? std::min(result.host.us, us) : us;
      read(answers[i], result);
    }
    return answers.size();
  }

  std::vector<Json> ask(Round round, const std::vector<HostResult*>& calls, double seconds) const {
    const dropin::HostTime& first = calls.front()->host;
    const Json& python = notes_.at(first.setting).at("python");
    Json order = {{"confirm", round == Round::confirm},
                  {"path", python.at("path")},
                  {"threads", first.threads},
                  {"seconds", seconds}};
    for (const HostResult* call : calls) {
      order["calls"].push_back(
          {{"problem", to_json(call->host.problem)}, {"note", notes_.at(call->host.setting)}});
    }

    Common common{.store = options_.store, .program = {python.at("executable")}};
    if (!options_.devices.empty()) common.devices = {options_.devices.front()};
    Interception interception(common, "-");
    const std::string order_file = interception.folder() / "order.json";
    const std::string answers_file = interception.folder() / "answers.jsonl";
    write_file(order_file, order.dump());

    Program& race = interception.program();
    race.command.insert(race.command.end(),
                        {library_folder() / kTorchFolder / "tilewright_torch", order_file, answers_file});
    race.role = "the timing of PyTorch";
    race.limit_seconds = seconds + kOvertimeSeconds;
    race.stops_when_signalled = true;
    if (round == Round::confirm) race.variables.erase("LD_PRELOAD");
    race.variables["TILEWRIGHT_FORWARD"] = round == Round::confirm ? "always" : "auto";
    race.variables["TILEWRIGHT_LOG"] = "";
    race.variables["LD_LIBRARY_PATH"] = python.at("libraries");
    if (first.threads == 0) race.variables[cuda::kNvrtcVariable] = cuda::nvrtc_path();
    const Ending ending = run_to_end(race);
    if (ending.signal != 0) std::raise(ending.signal);  // it was meant for the Interruption too

    std::vector<Json> answers = json_lines(answers_file);
    if (ending.status != 0 && !ending.timed_out && ending.signal == 0)
      answers.resize(calls.size(), Json{{"error", "the program's Python " + ending.text()}});
    return answers;
  }

  /// It may outlast the budget, since without it the first round is lost.
  static constexpr double kConfirmSeconds = 300;
  /// For importing PyTorch, and for the call that is under way when the time is up. So a small budget, too,
  /// gets something done.
  static constexpr double kOvertimeSeconds = 120;

  std::span<HostResult> results_;
  const std::map<std::string, Json>& notes_;
  const TunerOptions& options_;
  Clock::time_point deadline_;
};

}  // namespace

std::vector<TorchCalls> take_torch_calls(std::vector<dropin::HostTime>& times, const std::string& notes_file,
                                         std::size_t most) {
  std::map<std::string, std::string> notes;
  for (const Json& note : json_lines(notes_file)) notes.try_emplace(note.at("kind"), note.dump());
  std::vector<TorchCalls> calls;
  for (const dropin::HostTime& time : times) {
    if (const auto note = notes.find(time.setting); note != notes.end())
      calls.push_back({time, note->second});
  }
  std::erase_if(times, [](const dropin::HostTime& time) {
    return time.setting.starts_with(dropin::rivalry(dropin::Api::pytorch, ""));
  });
  // Even on a GPU, the calls that PyTorch is slow at keep the host waiting.
  std::ranges::stable_sort(calls, std::greater{},
                           [](const TorchCalls& one) { return one.time.us * one.time.calls; });
  calls.resize(std::min(calls.size(), most));
  for (TorchCalls& one : calls) {
    if (one.time.threads == 0) one.time.us = 0;
  }
  return calls;
}

std::vector<HostResult> measure_torch_calls(const std::vector<TorchCalls>& calls,
                                            const TunerOptions& options) {
  if (calls.empty()) return {};
  const std::chrono::duration<double> budget(
      options.budget_s.value_or(kDefaultSecondsPerShape * static_cast<double>(calls.size() + 1)));
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(budget);

  std::map<std::string, Json> notes;
  std::map<std::pair<std::string, int>, std::vector<HostResult>> groups;
  for (const auto& [time, text] : calls) {
    const Json& note = notes.try_emplace(time.setting, Json::parse(text)).first->second;
    groups[{note.at("python").at("torch"), time.threads}].push_back(
        {.host = time, .api = dropin::Api::pytorch});
  }
  warn(fmt::format("timing {} beside PyTorch", counted(std::ssize(calls), "problem")));
  const Interruption interruption;
  std::vector<HostResult> results;
  for (auto& group : groups) {
    TorchRace(group.second, notes, options, deadline).run();
    std::ranges::move(group.second, std::back_inserter(results));
  }
  std::ranges::stable_sort(results, {}, [](const HostResult& result) { return result.host.setting; });
  return results;
}

}  // namespace tw::cli
