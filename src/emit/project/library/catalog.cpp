#include "store/catalog.hpp"

#include <algorithm>
#include <mutex>

#include "library/tables.hpp"
#include "problem/columns.hpp"

namespace tw {
namespace built {

const DeviceTables* tables_for(const DeviceInfo& device) {
  // AMD's driver appends features that our code objects leave open: `gfx90a:sramecc+:xnack-`.
  const auto model = [](std::string_view name) {
    return name.starts_with("gfx") ? name.substr(0, name.find(':')) : name;
  };
  const auto closeness = [&](const DeviceTables& built) {
    if (built.kind == device.kind()) return 3;
    if (device.backend == Backend::opencl) return model(built.name) == model(device.name) ? 2 : 0;
    if (built.sm == device.sm) return 2;
    return built.sm / 10 == device.sm / 10 && built.sm < device.sm ? 1 : 0;
  };
  const std::span<const DeviceTables> devices = tables().devices;
  const auto closest = std::ranges::max_element(devices, {}, closeness);
  return closeness(*closest) > 0 ? &*closest : nullptr;
}

}  // namespace built

namespace {

/// One handle's view of the tables. On a device that they do not cover it is an empty store, so kernels are
/// compiled from their embedded source.
class BuiltCatalog final : public Catalog {
 public:
  std::optional<Winner> winner(const DeviceInfo& device, const Problem& problem) override {
    if (stock(device) == nullptr) return std::nullopt;
    const std::string key = to_key(problem);
    const auto row =
        std::ranges::lower_bound(tables_->winners, std::string_view(key), {}, &built::WinnerRow::problem);
    if (row == tables_->winners.end() || row->problem != key) return std::nullopt;
    return Winner{problem, std::string(row->candidate), row->us};
  }

  std::vector<Winner> neighbours(const DeviceInfo& device, const Problem& problem) override {
    if (stock(device) == nullptr) return {};
    const auto distance_to = [&](const Winner& winner) { return distance(problem, winner.problem); };
    std::vector<Winner> nearest;
    for (const Winner& winner : winners_of(kind_of(problem))) {
      if (distance_to(winner) <= kNeighbourDistance) nearest.push_back(winner);
    }
    std::ranges::stable_sort(nearest, {}, distance_to);
    nearest.resize(std::min(std::ssize(nearest), kMostNeighbours));
    return nearest;
  }

  const Stock* stock(const DeviceInfo& device) override {
    std::call_once(matched_, [&] {
      tables_ = built::tables_for(device);
      if (tables_ == nullptr) return;
      for (const built::KernelRow& row : tables_->kernels) {
        stock_.binaries.emplace(row.name, std::string_view(row.file + row.offset, row.bytes));
        if (row.is_tested) stock_.tested.emplace(row.name);
      }
      stock_.general = {tables_->general.begin(), tables_->general.end()};
      stock_.print_selection = built::tables().print_selection;
    });
    return tables_ != nullptr ? &stock_ : nullptr;
  }

 private:
  const std::vector<Winner>& winners_of(const std::string& kind) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = kinds_.try_emplace(kind);
    if (!is_new) return entry->second;
    for (const built::WinnerRow& row : tables_->winners) {
      if (row.kind == kind)
        entry->second.push_back({from_key(row.problem), std::string(row.candidate), row.us});
    }
    return entry->second;
  }

  std::once_flag matched_;
  const built::DeviceTables* tables_ = nullptr;
  Stock stock_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Winner>> kinds_;
};

}  // namespace

std::shared_ptr<Catalog> open_catalog(const std::optional<std::string>& /*path*/) {
  return std::make_shared<BuiltCatalog>();
}

}  // namespace tw
