#include "measure/preload.hpp"

#include <algorithm>
#include <set>
#include <thread>

namespace tw {

void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers(
      std::min<std::size_t>(count, std::max(1U, std::thread::hardware_concurrency())));
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    });
  }
}

void preload(Handle& handle, std::span<const Schedule> schedules) {
  std::set<KernelSource> seen;
  std::vector<Schedule> singles;
  for (const Schedule& schedule : schedules) {
    for (const Launch& launch : schedule.launches) {
      if (seen.insert(launch.kernel).second) singles.push_back({{launch}, schedule.scratch_bytes});
    }
  }
  on_all_cores(singles.size(), [&](std::size_t i) {
    try {
      handle.load(singles[i]);
    } catch (const std::exception&) {
      return;
    }
  });
}

}  // namespace tw
