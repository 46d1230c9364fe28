#include "tune/tuner.hpp"

#include <algorithm>
#include <future>

#include "tune/campaign.hpp"
#include "tune/refresh.hpp"

namespace tw {
namespace {

constexpr double kNoBudgetSeconds = 1e9;

std::vector<DeviceEntry> resolve_devices(const std::vector<std::string>& ids) {
  if (ids.empty()) return {resolve_device("")};
  std::vector<DeviceEntry> devices(ids.size());
  std::ranges::transform(ids, devices.begin(), resolve_device);
  return devices;
}

/// The devices by kind, in order of first appearance.
std::vector<std::vector<DeviceEntry>> by_kind(const std::vector<DeviceEntry>& devices) {
  std::vector<std::vector<DeviceEntry>> kinds;
  for (const DeviceEntry& device : devices) {
    auto kind =
        std::ranges::find(kinds, device.info.kind(), [](const auto& same) { return same[0].info.kind(); });
    if (kind == kinds.end()) kind = kinds.emplace(kind);
    kind->push_back(device);
  }
  return kinds;
}

}  // namespace

Tuner::Tuner(TunerOptions options, TunerObserver& observer, const std::atomic<bool>& interrupted) {
  const double start_s = clock_seconds();
  std::vector<DeviceEntry> devices = resolve_devices(options.devices);
  Store store(options.store);
  session_.reset(
      new Session{std::move(options), observer, interrupted, start_s, std::move(devices), std::move(store)});
}

Tuner::~Tuner() = default;

std::vector<TuneResult> Tuner::tune(const std::vector<Shape>& shapes) {
  Session& session = *session_;
  session.store.require_writable();
  session.budget_s = session.options.budget_s.value_or(kDefaultSecondsPerShape * shapes.size());
  const Budget budget(session.start_s, session.budget_s, session.interrupted);

  const auto tune_share = [&](const DeviceEntry& device, std::size_t index, std::size_t count) {
    Rig rig(session, device, budget);
    return Campaign(rig, shard_of(shapes, index, count)).run();
  };
  std::vector<std::vector<std::future<std::vector<TuneResult>>>> running;
  for (const std::vector<DeviceEntry>& kind : by_kind(session.devices)) {
    auto& shares = running.emplace_back();
    for (std::size_t i = 0; i < kind.size(); ++i)
      shares.push_back(std::async(std::launch::async, tune_share, kind[i], i, kind.size()));
  }

  std::vector<TuneResult> results;
  for (auto& shares : running) {
    std::vector<std::vector<TuneResult>> parts(shares.size());
    std::ranges::transform(shares, parts.begin(), [](auto& share) { return share.get(); });
    for (std::size_t i = 0; i < shapes.size(); ++i)
      results.push_back(std::move(parts[i % parts.size()][i / parts.size()]));
  }
  return results;
}

RefreshResult Tuner::refresh(StaleWinners stale) {
  Session& session = *session_;
  const Budget budget(session.start_s, session.options.budget_s.value_or(kNoBudgetSeconds),
                      session.interrupted);
  RefreshResult total;
  for (const std::vector<DeviceEntry>& kind : by_kind(session.devices)) {
    std::vector<WinnerRecord> winners = session.store.winners();
    std::erase_if(winners, [&](const WinnerRecord& winner) { return winner.device != kind[0].info.kind(); });
    if (winners.empty()) continue;
    Rig rig(session, kind[0], budget);
    const RefreshResult part = refresh_winners(rig, winners, stale);
    total = {total.current + part.current, total.renewed + part.renewed, total.dropped + part.dropped,
             total.skipped + part.skipped};
  }
  return total;
}

std::string Tuner::device_name() const { return session_->devices.front().info.name; }

TunerProgress Tuner::progress() const {
  const Session& session = *session_;
  const double elapsed_s = clock_seconds() - session.start_s;
  const Index measured = session.measured;
  if (session.planned == 0 || (measured == 0 && !session.is_open_ended())) return {};
  double left_s = std::max(session.budget_s - elapsed_s, 0.0);
  if (!session.is_open_ended())
    left_s = std::min(
        left_s, elapsed_s * std::max<Index>(session.planned - session.skipped - measured, 0) / measured);
  return {elapsed_s / (elapsed_s + left_s), left_s};
}

std::vector<Shape> shard_of(const std::vector<Shape>& shapes, std::size_t index, std::size_t count) {
  std::vector<Shape> shard;
  for (std::size_t i = index; i < shapes.size(); i += count) shard.push_back(shapes[i]);
  return shard;
}

}  // namespace tw
