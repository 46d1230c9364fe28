#pragma once

#include <vector>

#include "store/store_file.hpp"

namespace tw {

/// One run of `bench`.
struct BenchRun {
  Index id = 0;  ///< From 1, in order of arrival; never used twice in a store.
  Index finished_at = 0;
  std::string machine;
  std::string version;
  std::string device;  ///< DeviceInfo::kind
  std::string title;   ///< What was run, for people.
  std::string report;  ///< Its JSON.
};

/// Returns the id that the run gets.
Index keep_run(const StoreFile& file, const BenchRun& run);
/// Oldest first, without their reports.
std::vector<BenchRun> list_runs(const StoreFile& file);
std::optional<std::string> report_of_run(const StoreFile& file, Index id);

}  // namespace tw
