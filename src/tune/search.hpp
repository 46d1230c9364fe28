#pragma once

#include "tune/agenda.hpp"
#include "tune/roster.hpp"

namespace tw {

/// Measures one task's candidates a batch at a time, so that other searches can use the device while a batch
/// compiles. First come the seeds, then a spread of the cost model's favourites, then those near the best.
class Search {
 public:
  /// Without a `quota` of candidates, it goes on while that still pays. Starts compiling the first batch.
  Search(Rig& rig, const Task& task, std::optional<Index> quota, double allowance_s);

  const Task& task() const { return task_; }
  Roster& roster() { return roster_; }
  Index measured() const { return measured_; }

  /// Whether `advance` would not have to wait for a compiler.
  bool is_ready() const;
  /// Measures the batch until `should_stop`, and starts compiling the next. Throws Unfit.
  void advance(const std::function<bool()>& should_stop);
  bool has_batch() const { return !batch_.empty(); }
  /// Counts time spent waiting for this search's kernels against its allowance.
  void charge_wait(double seconds) { waited_s_ += seconds; }

  /// Whether more time would be of no use.
  bool is_complete() const { return complete_; }
  /// Stores the best so far. Throws Unfit.
  void conclude();

 private:
  Index candidates_wanted();
  bool is_hopeless();
  bool awaits_vendor();
  std::vector<Estimate> seeds(Index most_hints);
  void propose();
  void measure(Entry& entry, const CompiledCandidate& candidate);

  Rig& rig_;
  const Task& task_;
  std::optional<Index> quota_;
  double allowance_s_;
  Roster roster_;
  std::vector<std::pair<Entry*, CompiledCandidate>> batch_;
  std::vector<Candidate> passed_over_;  ///< Their worker was stopped from outside.
  Index measured_ = 0;
  double measuring_s_ = 0;
  double waited_s_ = 0;
  bool complete_ = false;
};

}  // namespace tw
