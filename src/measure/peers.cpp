#include "measure/peers.hpp"

#include <algorithm>
#include <map>

#include "measure/peers/routes.hpp"
#include "problem/text.hpp"

namespace tw {
namespace {

/// The vendor's BLAS, and its LAPACK for the problems that are not BLAS's. That is opened only when one
/// comes.
class Vendor final : public Peer {
 public:
  Vendor(Device& device, std::unique_ptr<Peer> blas, std::string lapack_name)
      : device_(device), blas_(std::move(blas)), lapack_name_(std::move(lapack_name)) {}

  std::string name() const override { return blas_->name(); }
  std::string version() const override { return blas_->version(); }

  std::optional<Contestant> best(const Problem& problem, Trial& trial) override {
    const peers::Routes routes = peers::routes_for(problem);
    if (lapack_name_.empty() || !(routes.cusolver || routes.lapack)) return blas_->best(problem, trial);
    if (!lapack_) lapack_ = open_peer(lapack_name_, device_);
    return lapack_->best(problem, trial);
  }

 private:
  Device& device_;
  std::unique_ptr<Peer> blas_;
  std::string lapack_name_;
  std::unique_ptr<Peer> lapack_;
};

}  // namespace

/// A quick look at all, and a closer one at the best few.
std::optional<Contestant> peers::fastest_of(std::vector<Contestant> routes, Trial& trial) {
  std::erase_if(routes, [&](const Contestant& route) { return !route.on_host && !trial.supports(route); });
  if (routes.empty()) return std::nullopt;
  const std::array<std::pair<std::size_t, Effort>, 2> rounds = {{{4, {1, 300}}, {1, {4, 1000}}}};
  for (const auto& [survivors, effort] : rounds) {
    if (routes.size() <= survivors) continue;
    const std::vector<Timing> timings = trial.time(routes, effort);
    std::multimap<double, Contestant> by_time;
    for (std::size_t i = 0; i < routes.size(); ++i) by_time.emplace(timings[i].us, std::move(routes[i]));
    routes.clear();
    for (auto entry = by_time.begin(); routes.size() < survivors; ++entry) routes.push_back(entry->second);
  }
  return routes.front();
}

std::unique_ptr<Peer> open_peer(const std::string& name, Device& device) {
  const std::string lower = lowercase(trimmed(name));
  if (lower == "cublas") return peers::open_cublas(device);
  if (lower == "cusolver") return peers::open_cusolver(device);
  if (lower == "clblas") return peers::open_clblas(device);
  if (lower == "clblast") return peers::open_clblast(device);
  if (lower == "lapack") return peers::open_lapack(device);
  require(lower == "cblas",
          "there is no peer '{}': choose from cublas, cusolver, clblas, clblast, cblas and lapack", name);
  return peers::open_cblas(device);
}

std::unique_ptr<Peer> open_vendor(Device& device) {
  const DeviceInfo& info = device.info();
  try {
    if (info.can(Capability::cuda_cpp))
      return std::make_unique<Vendor>(device, peers::open_cublas(device), "cusolver");
    if (info.is_cpu) return std::make_unique<Vendor>(device, peers::open_cblas(device), "lapack");
    return peers::open_clblast(device);
  } catch (const Error& error) {
    if (error.status() != TW_UNSUPPORTED) throw;
    return nullptr;
  }
}

}  // namespace tw
