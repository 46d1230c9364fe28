#include "tune/prune.hpp"

#include <algorithm>
#include <set>

#include "tune/planner.hpp"
#include "tune/worker.hpp"

namespace tw {

std::vector<std::string> unused_binaries(const Store& store, const std::vector<DeviceEntry>& devices) {
  const std::vector<BinarySummary> binaries = store.binaries();
  const std::vector<WinnerRecord> winners = store.winners();
  std::set<std::string> kinds;
  std::set<std::string> used;
  for (const DeviceEntry& device : devices) {
    const std::string kind = device.info.kind();
    if (std::ranges::find(binaries, kind, &BinarySummary::device) == binaries.end() ||
        !kinds.insert(kind).second)
      continue;
    Planner planner(device.info, open_catalog(store.path()), Toolchain::of(device).open()->identity());
    for (const WinnerRecord& winner : winners) {
      const std::optional<Problem> problem = winner.device == kind ? winner.parsed_problem() : std::nullopt;
      const std::optional<Estimate> estimate =
          problem ? planner.estimate(*problem, winner.candidate) : std::nullopt;
      if (!estimate || !planner.is_usable(*problem, estimate->candidate)) continue;
      for (const auto& kernel : planner.planned(*problem, estimate->candidate).kernels)
        used.insert(kernel.first);
    }
  }
  std::vector<std::string> unused;
  for (const BinarySummary& summary : binaries) {
    const std::optional<StoredBinary> stored = store.binary(summary.key);
    if ((stored && !stored->intact) || (kinds.contains(summary.device) && !used.contains(summary.key)))
      unused.push_back(summary.key);
  }
  return unused;
}

}  // namespace tw
