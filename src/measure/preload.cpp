#include "measure/preload.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "problem/error.hpp"

namespace tw {

void preload(Handle& handle, std::span<const Schedule> schedules) {
  std::set<KernelSource> seen;
  std::vector<Schedule> singles;
  for (const Schedule& schedule : schedules) {
    for (const Launch& launch : schedule.launches) {
      if (seen.insert(launch.kernel).second) singles.push_back({{launch}, schedule.scratch_bytes});
    }
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < singles.size(); i = next++) {
      try {
        handle.load(singles[i]);
      } catch (const std::exception&) {
        continue;
      }
    }
  };
  std::vector<std::jthread> workers(
      std::min<std::size_t>(singles.size(), std::max(1U, std::thread::hardware_concurrency())));
  for (std::jthread& worker : workers) worker = std::jthread(work);
}

}  // namespace tw
