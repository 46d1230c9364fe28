#include <thread>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/profile.hpp"
#include "problem/error.hpp"
#include "profile/monitor.hpp"

namespace tw::cli {

bool watch_devices(double seconds, std::optional<Index> count, const std::string& json_path) {
  require(seconds >= 0.01 && seconds <= 86400, "--interval is {}, but must be from 0.01 to 86400 seconds",
          seconds);
  require(count.value_or(1) > 0, "--count must be at least 1");
  const std::vector<profile::Monitor> monitors = profile::open_monitors();
  if (monitors.empty()) return false;
  for (const profile::Monitor& monitor : monitors)
    monitor.read();  // power may be a difference of two readings
  std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds, 0.1)));

  for (Index round = 1;; ++round) {
    profile::Section section{"devices", fmt::format("Reading {}", round), {"id"}, {}, false};
    for (const auto& [name, figure] : profile::kVitals) section.columns.emplace_back(name);
    section.columns.emplace_back("name");
    for (const profile::Monitor& monitor : monitors) {
      const profile::Vitals vitals = monitor.read();
      std::vector<profile::Cell>& row = section.rows.emplace_back(1, monitor.id);
      for (const auto& [name, figure] : profile::kVitals) {
        profile::Cell& cell = row.emplace_back();
        if (vitals.*figure) cell = *(vitals.*figure);
      }
      row.emplace_back(monitor.name);
    }
    print_report(section_text(section, true), json_path);
    if (!json_path.empty()) {
      JsonReport json(json_path);
      json.add(section);
      json.finish();
    }
    if (round == count) return true;
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  }
}

}  // namespace tw::cli
