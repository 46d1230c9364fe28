#include "measure/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <thread>

namespace tw {
namespace {

constexpr double kMostCalls = 1024;

class HostReplay final : public Replay {
 public:
  explicit HostReplay(std::function<void()> work) : work_(std::move(work)) {}

  double time() override {
    const auto start = std::chrono::steady_clock::now();
    work_();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  std::function<void()> work_;
};

/// A host BLAS's threads spin for a while after a call, and would take cores from the next contestant.
void await_idle_threads() {
  constexpr auto kGlance = std::chrono::milliseconds(10);
  constexpr std::clock_t kIdleTicks = CLOCKS_PER_SEC / 1000;
  for (int glances = 0; glances < 50; ++glances) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(kGlance);
    if (std::clock() - before < kIdleTicks) return;
  }
}

/// A peer may take seconds where we take milliseconds. More samples would not change the outcome, and a race
/// that outlasts the tuner's budget proves no win at all.
bool is_far_behind(double us, double fastest_us, std::size_t samples) {
  constexpr double kRatio = 8;
  constexpr double kMostUs = 500e3;
  return us > kRatio * fastest_us && us * static_cast<double>(samples + 1) > kMostUs;
}

}  // namespace

Timing summarize(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto quantile = [&](double share) {
    const double position = share * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)],
                     position - std::floor(position));
  };
  const double median = quantile(0.5);
  return {median, median > 0 ? (quantile(0.75) - quantile(0.25)) / median : 0};
}

std::vector<Timing> time_interleaved(const DeviceInfo& device, Stream& stream, std::span<const Timed> timed,
                                     Index copies, Effort effort) {
  // A graph repeats the addresses that it recorded, so it must hold whole turns of the rotation.
  const Index turn = device.can(Capability::graphs) ? copies : 1;
  const bool shares_cores = device.is_cpu && std::ranges::any_of(timed, &Timed::on_host);
  Index next_copy = 0;
  const auto record = [&](const Timed& one, Index calls) -> std::unique_ptr<Replay> {
    const auto work = [&next_copy, &one, calls, copies] {
      for (Index i = 0; i < calls; ++i) one.call(next_copy++ % copies);
    };
    if (one.on_host) return std::make_unique<HostReplay>(work);
    return stream.record(work);
  };

  struct Runner {
    Index calls = 1;
    std::unique_ptr<Replay> replay;
    std::vector<double> samples;
  };
  std::vector<Runner> runners;
  for (const Timed& one : timed) {
    // Whatever a first call loads or allocates happens here, outside any recording.
    for (Index copy = 0; copy < (one.on_host ? 1 : turn); ++copy) one.call(copy);
    stream.finish();
    Runner& runner = runners.emplace_back(Runner{.replay = record(one, 1)});
    const double wanted = std::ceil(effort.sample_us / std::max(runner.replay->time(), 1.0));
    runner.calls = round_up(static_cast<Index>(std::clamp(wanted, 1.0, kMostCalls)), one.on_host ? 1 : turn);
    if (runner.calls > 1) {
      runner.replay = record(one, runner.calls);
      runner.replay->time();
    }
    if (shares_cores && one.on_host) await_idle_threads();
  }

  for (std::size_t round = 0; round < static_cast<std::size_t>(std::max(effort.samples, 1)); ++round) {
    for (std::size_t place = 0; place < timed.size(); ++place) {
      const std::size_t i = (round + place) % timed.size();
      Runner& runner = runners[i];
      if (shares_cores && runner.calls > 1) {  // wake its threads
        timed[i].call(next_copy++ % copies);
        stream.finish();
      }
      runner.samples.push_back(runner.replay->time() / static_cast<double>(runner.calls));
      if (shares_cores && timed[i].on_host) await_idle_threads();
    }
  }

  std::vector<Timing> timings;
  timings.reserve(runners.size());
  for (Runner& runner : runners) timings.push_back(summarize(std::move(runner.samples)));
  return timings;
}

std::vector<Timing> time_with_restoring(const DeviceInfo& device, Stream& stream,
                                        std::span<const Timed> timed, Index copies,
                                        const std::function<void(Index, bool)>& restore, Effort effort) {
  const auto sample = [&](const Timed& one, Index calls) {
    const auto work = [&] {
      for (Index copy = 0; copy < calls; ++copy) one.call(copy);
    };
    restore(calls, one.on_host);
    const double us = one.on_host ? HostReplay(work).time() : stream.time(work);
    if (device.is_cpu && one.on_host) await_idle_threads();
    return us / static_cast<double>(calls);
  };

  std::vector<Index> calls;
  std::vector<double> glances;
  for (const Timed& one : timed) {
    sample(one, 1);  // whatever a first call loads or allocates happens here
    glances.push_back(sample(one, 1));
    const double wanted = std::ceil(effort.sample_us / std::max(glances.back(), 1.0));
    calls.push_back(static_cast<Index>(std::clamp<double>(wanted, 1, copies)));
    if (calls.back() > 1) sample(one, calls.back());
  }
  std::vector<std::vector<double>> samples(timed.size());
  for (std::size_t round = 0; round < static_cast<std::size_t>(std::max(effort.samples, 1)); ++round) {
    for (std::size_t place = 0; place < timed.size(); ++place) {
      const std::size_t i = (round + place) % timed.size();
      if (!is_far_behind(glances[i], std::ranges::min(glances), round))
        samples[i].push_back(sample(timed[i], calls[i]));
    }
  }
  for (std::size_t i = 0; i < timed.size(); ++i) {
    if (samples[i].empty()) samples[i].push_back(glances[i]);
  }
  std::vector<Timing> timings(timed.size());
  std::ranges::transform(samples, timings.begin(), summarize);
  return timings;
}

}  // namespace tw
