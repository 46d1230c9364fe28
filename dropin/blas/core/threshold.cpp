#include "blas/core/threshold.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace tw::dropin {
namespace {

/// The device must take less than this share of the host's time, since a near tie is not worth the risk.
constexpr double kWinningShare = 0.8;

/// The first run compiles, or starts threads.
template <class Work>
double fastest_seconds(const Work& work) {
  constexpr int kMostRuns = 4;
  constexpr double kEnoughSeconds = 0.05;
  double best = INFINITY;
  for (int run = 0; run < kMostRuns && (run < 2 || best < kEnoughSeconds); ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

}  // namespace

bool device_wins(Type type, Index order, const HostBlas& host, Offloader& offloader) {
  // A normal number in every type. Zeros would not do: some libraries skip them.
  constexpr std::byte kFilling{0x3f};
  const Index bytes = order * order * size_of(type);
  std::vector<std::byte> memory(3 * bytes, kFilling);
  const HostCall call{normalized({.type = type, .m = order, .n = order, .k = order}),
                      {memory.data(), memory.data() + bytes, memory.data() + 2 * bytes},
                      1,
                      0};
  const double on_device = fastest_seconds([&] {
    if (const std::exception_ptr failure = offloader.run(call).failure) std::rethrow_exception(failure);
  });
  return on_device < kWinningShare * fastest_seconds([&] { host.run(call); });
}

bool Threshold::favours_device(const Problem& problem, const std::function<bool(Index order)>& wins_at) {
  const double order = std::min<double>(equivalent_order(problem), kLastOrder);
  while (!won_ && order_ <= order) {
    won_ = wins_at(order_);
    if (!won_) order_ *= 2;
  }
  return order_ <= order;
}

}  // namespace tw::dropin
