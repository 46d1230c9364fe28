#include "bench/bench.hpp"

#include <algorithm>
#include <cmath>

#include "measure/preload.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"

namespace tw {
namespace {

/// A result in the making.
struct Entry {
  BenchResult result;
  Schedule schedule;
  std::vector<Subproblem> parts;
};

/// Runs one step of an entry's work unless an earlier one failed, and notes a failure.
void attempt(BenchResult& result, const std::function<void()>& step) {
  if (!result.error.empty()) return;
  try {
    step();
  } catch (const Error& error) {
    result.error = error.what();
    result.skipped = error.status() == TW_UNSUPPORTED || error.status() == TW_OUT_OF_MEMORY;
  }
}

std::vector<Selection> choose(Handle& handle, const Problem& problem, const BenchOptions& options) {
  if (options.kernels.empty() && options.candidates == 0) return {handle.select(problem)};
  const std::vector<Estimate> ranking = handle.rank(problem);
  std::vector<Selection> chosen;
  const auto add_best = [&](const Family* family) {
    Index left = std::max<Index>(options.candidates, 1);
    for (const Estimate& estimate : ranking) {
      if ((family == nullptr || estimate.candidate.family == family) && left-- > 0)
        chosen.push_back({estimate.candidate, Source::model, estimate.us});
    }
  };
  if (options.kernels.empty()) add_best(nullptr);
  Selector model(handle.device().info(), std::make_shared<Catalog>());
  for (const std::string& text : options.kernels) {
    const Candidate candidate = Candidate::parse(text);
    if (text == candidate.family->name()) {
      add_best(candidate.family);
    } else if (const std::optional<double> us =
                   model.estimate(problem, candidate, handle.scratch_limit(problem))) {
      chosen.push_back({candidate, Source::model, *us});
    }
  }
  if (chosen.empty()) fail(TW_UNSUPPORTED, "no kernel given with --kernel fits it");
  return chosen;
}

std::vector<Entry> plan_entries(Handle& handle, const Shape& shape, const BenchOptions& options) {
  BenchResult unplanned{shape};
  std::vector<Selection> chosen;
  attempt(unplanned, [&] {
    if (is_empty(shape.problem)) fail(TW_UNSUPPORTED, "there is nothing to compute");
    Trial::require_room(handle.device().info(), shape.problem);
    chosen = choose(handle, shape.problem, options);
  });
  if (chosen.empty()) return {{unplanned}};
  std::vector<Entry> entries;
  for (const Selection& selection : chosen) {
    Entry& entry = entries.emplace_back(
        Entry{{shape, selection.candidate.text(), selection.source, selection.estimated_us}});
    attempt(entry.result, [&] {
      Expansion expansion = handle.expand(shape.problem, selection.candidate);
      entry.schedule = std::move(expansion.schedule);
      entry.parts = std::move(expansion.parts);
    });
  }
  return entries;
}

/// Checks and times the entries of one problem.
class Heat {
 public:
  Heat(Handle& handle, const Problem& problem, std::span<const std::unique_ptr<Peer>> peers, const Warn& warn)
      : handle_(handle), trial_(handle, problem) {
    for (const auto& peer : peers) {
      try {
        if (std::optional<Contestant> contestant = peer->best(problem, trial_)) {
          peer_names_.push_back(peer->name());
          peers_.push_back(std::move(*contestant));
        }
      } catch (const Error& error) {
        warn(fmt::format("{} is left out of {}: {}", peer->name(), describe(problem), error.what()));
      }
    }
  }

  /// Those that are right take turns with each other and with the peers.
  void run(std::span<Entry> entries, bool times) {
    std::vector<Contestant> field = peers_;
    std::vector<BenchResult*> timed;
    for (Entry& entry : entries) {
      attempt(entry.result, [&] {
        const Contestant contestant = contestant_of(handle_.load(std::move(entry.schedule)));
        const std::optional<std::string> fault =
            handle_.conclude_check(entry.parts, trial_.check(contestant));
        entry.result.correct = !fault;
        entry.result.error = fault.value_or("");
        if (fault) return;
        field.push_back(contestant);
        timed.push_back(&entry.result);
      });
    }
    if (timed.empty() || !times) return;
    // Whole turns of the order, so that each has every place equally often. A CPU's times are noisier.
    const auto samples = static_cast<int>(round_up(7, static_cast<Index>(field.size())));
    const std::vector<Timing> timings =
        trial_.time(field, {samples, handle_.device().info().is_cpu ? 20000.0 : 2000.0});
    for (std::size_t i = 0; i < timed.size(); ++i) {
      timed[i]->timing = timings[peers_.size() + i];
      for (std::size_t peer = 0; peer < peers_.size(); ++peer)
        timed[i]->peers.emplace_back(peer_names_[peer], timings[peer]);
    }
  }

 private:
  Handle& handle_;
  Trial trial_;
  std::vector<std::string> peer_names_;
  std::vector<Contestant> peers_;
};

Speedup speedup_of(const std::string& group, const std::string& peer, const std::vector<double>& ratios) {
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  const auto [least, most] = std::ranges::minmax(ratios);
  return {group, peer, std::ssize(ratios), std::exp(logs / static_cast<double>(ratios.size())), least, most};
}

template <class Value>
void add_once(std::vector<Value>& list, const Value& value) {
  if (std::ranges::find(list, value) == list.end()) list.push_back(value);
}

}  // namespace

std::map<std::string, std::string> bench(Handle& handle, std::span<const Shape> shapes,
                                         const BenchOptions& options, const Warn& warn,
                                         const std::function<void(const BenchResult&)>& on_result) {
  constexpr std::size_t kEntriesInHeat = 6;
  for (const std::string& text : options.kernels) Candidate::parse(text);
  std::vector<std::unique_ptr<Peer>> peers;
  for (const std::string& name : options.peers) {
    std::unique_ptr<Peer> peer = open_peer(name, handle.device());
    if (std::ranges::none_of(peers, [&](const auto& other) { return other->name() == peer->name(); }))
      peers.push_back(std::move(peer));
  }

  std::vector<std::vector<Entry>> rows;
  std::vector<Schedule> schedules;
  for (const Shape& shape : shapes) {
    for (const Entry& entry : rows.emplace_back(plan_entries(handle, shape, options)))
      schedules.push_back(entry.schedule);
  }
  preload(handle, schedules);

  for (std::vector<Entry>& row : rows) {
    std::optional<Heat> heat;
    for (std::size_t first = 0; first < row.size(); first += kEntriesInHeat) {
      const std::span<Entry> entries =
          std::span(row).subspan(first, std::min(kEntriesInHeat, row.size() - first));
      BenchResult shared;
      attempt(shared, [&] {
        if (std::ranges::none_of(entries, [](const Entry& entry) { return entry.result.error.empty(); }))
          return;
        if (!heat) heat.emplace(handle, row.front().result.shape.problem, peers, warn);
        heat->run(entries, options.times);
      });
      for (Entry& entry : entries) {
        if (entry.result.error.empty()) {
          entry.result.error = shared.error;
          entry.result.skipped = shared.skipped;
        }
        on_result(entry.result);
      }
    }
  }
  std::map<std::string, std::string> versions;
  for (const auto& peer : peers) versions[peer->name()] = peer->version();
  return versions;
}

std::vector<Speedup> speedups_of(std::span<const BenchResult> results) {
  std::vector<const BenchResult*> fastest;
  std::vector<std::string> groups;
  std::vector<std::string> peers;
  for (const BenchResult& result : results) {
    if (!result.timing) continue;
    const Shape& shape = result.shape;
    if (fastest.empty() || fastest.back()->shape.problem != shape.problem) fastest.push_back(&result);
    if (result.timing->us < fastest.back()->timing->us) fastest.back() = &result;
    add_once(groups, shape.group);
    for (const auto& [peer, timing] : result.peers) add_once(peers, peer);
  }

  std::vector<Speedup> speedups;
  for (const std::string& peer : peers) {
    std::map<std::string, std::vector<double>> by_group;
    std::vector<double> all;
    for (const BenchResult* result : fastest) {
      for (const auto& [name, timing] : result->peers) {
        if (name == peer)
          by_group[result->shape.group].push_back(all.emplace_back(timing.us / result->timing->us));
      }
    }
    for (const std::string& group : groups) {
      if (by_group.contains(group)) speedups.push_back(speedup_of(group, peer, by_group[group]));
    }
    if (by_group.size() > 1) speedups.push_back(speedup_of("all", peer, all));
  }
  return speedups;
}

}  // namespace tw
