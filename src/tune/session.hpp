#pragma once

#include "store/store.hpp"
#include "tune/compile_pool.hpp"
#include "tune/tuner.hpp"

namespace tw {

/// What the devices of one Tuner share.
struct Session {
  TunerOptions options;
  TunerObserver& observer;
  const std::atomic<bool>& interrupted;
  double start_s = 0;
  std::vector<DeviceEntry> devices;
  Store store;
  CompilePool pool;

  // Progress, in candidates.
  std::atomic<Index> planned = 0;
  std::atomic<Index> skipped = 0;  ///< Measured by earlier runs, or left out.
  std::atomic<Index> measured = 0;
  std::atomic<double> budget_s = 0;

  /// Whether the budget, and not a count of candidates, ends the search.
  bool is_open_ended() const { return options.budget_s && !options.candidates; }
};

}  // namespace tw
