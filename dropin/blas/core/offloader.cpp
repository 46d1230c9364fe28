#include "blas/core/offloader.hpp"

#include <algorithm>
#include <thread>

#include "blas/core/guards.hpp"
#include "blas/core/thread_limit.hpp"
#include "problem/error.hpp"

namespace tw::dropin {

bool Offloaded::has_written() const {
  return std::ranges::any_of(tiles_written, [](Index tiles) { return tiles > 0; });
}

Offloader::Offloader(const HelperOptions& options, std::optional<Index> memory) : helper_(options) {
  for (int number = 0; number < kMostLanes; ++number) lanes_.emplace_back(helper_, number);
  device_ = lanes_.front().open_device();
  memory_ = memory ? *memory : staging_memory(device_);
}

void Offloader::on_lanes(int count, const std::function<void(int)>& work) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<int> next = 0;
  const auto take_lanes = [&] {
    for (int lane = 0; (lane = next++) < count;) {
      try {
        work(lane);
      } catch (const std::exception&) {
        failures[lane] = std::current_exception();
      }
    }
  };
  std::vector<std::jthread> threads;
  try {
    if (count > 1) {
      const BlockedSignals blocked;
      while (std::ssize(threads) + 1 < count) threads.emplace_back(take_lanes);
    }
  } catch (const std::exception&) {  // fewer threads will do
  }
  take_lanes();
  threads.clear();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

int Offloader::most_lanes(int threads) const {
  // A CPU's kernels use up the limit, and a second lane would copy on top of that.
  return device_.is_cpu && threads < machine_threads() ? 1 : std::min(threads, kMostLanes);
}

RemoteReceipt Offloader::tidy_up(bool has_failed) {
  constexpr Index kMostIdleDeviceBytes = 2048 * kMiB;
  constexpr Index kMostIdleLaneBytes = 128 * kMiB;
  std::optional<RemoteReceipt> first;
  for (Lane& lane : lanes_) {
    const std::optional<RemoteReceipt> receipt = lane.take_receipt();
    if (!first) first = receipt;
    if (receipt && receipt->compiled) first->compiled = true;
  }
  try {
    pool_.trim(lanes_.front(), has_failed ? 0 : kMostIdleDeviceBytes);
    for (Lane& lane : lanes_) {
      lane.trim(kMostIdleLaneBytes);
      lane.flush();
    }
  } catch (const Error&) {  // this call's outcome stands, and the next one will meet the fault
  }
  return first.value_or(RemoteReceipt{});
}

}  // namespace tw::dropin
