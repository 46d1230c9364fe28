#pragma once

#include <atomic>
#include <future>
#include <mutex>
#include <shared_mutex>

#include "device/device.hpp"
#include "runtime/call_log.hpp"
#include "runtime/selector.hpp"

namespace tw {

/// TILEWRIGHT_SCRATCH_MB, else kDefaultScratchLimit.
Index default_scratch_limit();

/// A problem with its kernels loaded.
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

/// Selects, loads and launches for one context. Thread-safe. Problems are normalized.
class Handle {
 public:
  Handle(std::shared_ptr<Device> device, std::shared_ptr<Catalog> catalog,
         Index scratch_limit = default_scratch_limit());

  Device& device() const { return *device_; }
  Index scratch_limit() const { return scratch_limit_; }

  /// The whole path of a call. A repeated problem is one look-up and the launches.
  void run(const Problem& problem, const Arguments& arguments, const Submission& submission);
  /// The same with nothing logged, for a piece of a larger call.
  Receipt enqueue(const Problem& problem, const Arguments& arguments, const Submission& submission);

  /// What `run` launches, for a caller that launches it itself. Sets `compiled` if this compiled anything.
  std::shared_ptr<const Prepared> prepare(const Problem& problem, Index scratch_limit, bool& compiled);

  /// Whether `run` would find every kernel in memory or in the store.
  bool is_compiled(const Problem& problem);

  // The steps of that path, for the tuner, the bench and tests. See Selector.
  std::vector<Estimate> rank(const Problem& problem);
  Selection select(const Problem& problem);
  Plan plan(const Problem& problem, const Candidate& candidate);
  Schedule schedule(const Problem& problem, const Candidate& candidate);

  /// Loads each kernel from memory, else from the store, else compiles it and keeps it in the store.
  /// Several threads compile at once.
  std::unique_ptr<Executable> load(Schedule schedule);

  /// How many kernels this handle has compiled.
  Index compilations() const { return compilations_; }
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
  std::unique_ptr<Executable> load(Schedule schedule, bool& compiled);
  std::shared_ptr<Kernel> kernel(const KernelSource& source, bool& compiled);
  std::shared_ptr<Kernel> load_or_compile(const KernelSource& source, bool& compiled);

  std::shared_ptr<Device> device_;
  std::shared_ptr<Catalog> catalog_;
  Index scratch_limit_;
  CallLog log_;
  std::atomic<Index> compilations_ = 0;

  std::mutex selector_mutex_;
  Selector selector_;

  std::mutex kernels_mutex_;
  std::map<KernelSource, std::shared_future<std::shared_ptr<Kernel>>> kernels_;

  std::shared_mutex prepared_mutex_;
  std::unordered_map<PreparedKey, std::shared_ptr<const Prepared>, PreparedHash> prepared_;
};

}  // namespace tw
