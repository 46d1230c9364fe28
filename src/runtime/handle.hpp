#pragma once

#include <mutex>
#include <shared_mutex>

#include "device/device.hpp"
#include "runtime/call_log.hpp"
#include "runtime/exact_test.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/miniature.hpp"

namespace tw {

/// A problem with its kernels loaded and tested.
struct Prepared {
  std::string kernel;  ///< The candidate's text.
  std::string reason;
  Index scratch_bytes = 0;
  std::unique_ptr<Executable> executable;
};

/// What a call ran.
struct Receipt {
  std::shared_ptr<const Prepared> prepared;
  bool compiled = false;
};

/// Selects, loads, tests and launches for one context. Thread-safe. Problems are normalized.
class Handle {
 public:
  Handle(std::shared_ptr<Device> device, std::shared_ptr<Catalog> catalog,
         ScratchCap scratch_cap = ScratchCap::from_environment());

  Device& device() const { return *device_; }
  Index scratch_limit(const Problem& problem) const { return scratch_cap_.of(problem); }

  /// The whole path of a call. A repeated problem is one look-up and the launches.
  void run(const Problem& problem, const Arguments& arguments, const Submission& submission);
  /// The same with nothing logged, for a piece of a larger call.
  Receipt enqueue(const Problem& problem, const Arguments& arguments, const Submission& submission);

  /// What `run` launches, for a caller that launches it itself. Sets `compiled` if this compiled anything.
  std::shared_ptr<const Prepared> prepare(const Problem& problem, Index scratch_limit, bool& compiled);

  /// What `run` logs, for that caller. A driver is logged as its parts.
  void log(const Problem& problem, const Prepared& prepared, bool compiled);

  /// Whether `run` would find every kernel in memory, or tested in the store.
  bool is_compiled(const Problem& problem);

  // The steps of that path, for the tuner, the bench and tests. See Selector.
  std::vector<Estimate> rank(const Problem& problem);
  Selection select(const Problem& problem);
  Plan plan(const Problem& problem, const Candidate& candidate);
  Schedule schedule(const Problem& problem, const Candidate& candidate) {
    return expand(problem, candidate).schedule;
  }
  Expansion expand(const Problem& problem, const Candidate& candidate);

  /// Loads the kernels as they are, tested or not. For a caller that checks the results itself.
  std::unique_ptr<Executable> load(Schedule schedule);
  /// Ends such a check of a schedule, whose `fault` is what the caller found. Its untested kernels get their
  /// exact test, and those to blame for a fault are never chosen again. Returns the fault that either found.
  std::optional<std::string> conclude_check(std::span<const Subproblem> parts,
                                            std::optional<std::string> fault);

  /// How many kernels this handle has compiled.
  Index compilations() const { return kernels_.compilations(); }
  /// Drops remembered choices, after the store has changed. Loaded kernels stay.
  void forget();

 private:
  /// A problem and its scratch limit.
  using PreparedKey = std::pair<Problem, Index>;
  struct PreparedHash {
    std::size_t operator()(const PreparedKey& key) const { return ProblemHash{}(key.first) ^ key.second; }
  };

  std::shared_ptr<const Prepared> launch(const Problem& problem, const Arguments& arguments,
                                         const Submission& submission, bool& compiled);
  Prepared first_that_passes(const Problem& problem, Index scratch_limit, bool& compiled);
  std::unique_ptr<Executable> link(Schedule schedule, bool& compiled);
  KernelCache::Entry& entry_of(const KernelSource& kernel);
  /// Tests the untested kernels among the parts, up to the first fault.
  std::optional<std::string> test(std::span<const Subproblem> parts, bool& compiled);
  std::optional<std::string> test(std::span<const Subproblem> parts, const Subproblem& part,
                                  const KernelSet& kernels);
  void reject(const Subproblem& part, const KernelSet& kernels, const std::string& fault);

  std::shared_ptr<Device> device_;
  std::shared_ptr<Catalog> catalog_;
  ScratchCap scratch_cap_;
  CallLog log_;
  KernelCache kernels_;

  std::mutex selector_mutex_;
  Selector selector_;

  std::mutex test_mutex_;
  ExactTest exact_test_;

  std::shared_mutex prepared_mutex_;
  std::unordered_map<PreparedKey, std::shared_ptr<const Prepared>, PreparedHash> prepared_;
};

}  // namespace tw
