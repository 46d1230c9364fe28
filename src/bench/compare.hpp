#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace tw {

enum class Change : std::uint8_t { same, faster, slower, broken, added, removed };
std::string_view name(Change change);

/// One problem, or one implementation of a workload, in two runs.
struct Difference {
  std::string what;
  std::optional<double> old_us;
  std::optional<double> new_us;
  double noise = 0;  ///< The least relative change that counts.
  Change change = Change::same;
};

/// Sets two of `bench`'s JSON reports side by side. A time has changed only if it differs by more than both
/// spreads together, and than `threshold`. Throws an Error for anything that is not such a report.
std::vector<Difference> compare_reports(const nlohmann::ordered_json& old_report,
                                        const nlohmann::ordered_json& new_report, double threshold);

}  // namespace tw
