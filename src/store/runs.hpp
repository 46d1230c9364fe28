#pragma once

#include <vector>

#include "store/records.hpp"
#include "store/store_file.hpp"

namespace tw {

/// Returns the id that the run gets.
Index keep_run(const StoreFile& file, const BenchRun& run);
/// Oldest first, without their reports.
std::vector<BenchRun> list_runs(const StoreFile& file);
std::optional<std::string> report_of_run(const StoreFile& file, Index id);

/// Oldest first, with their reports.
std::vector<BenchRun> select_runs(Database& database);
/// Gives the run a new id, unless the store has the very same run already.
void merge_run(Database& database, const BenchRun& run);

}  // namespace tw
