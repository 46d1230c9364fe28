#include <algorithm>
#include <cmath>

#include "ops/triangular/families/triangle.hpp"
#include "ops/triangular/kernels/triangular_layout.h"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// TRSM of a small triangle, with 16 whole columns in each warp. A large TRSM of many columns recurses to it.
struct StripsConfig {
  int strips = 2;  ///< Of a block.

  static constexpr std::string_view kName = "triangle_strips";
  // Only Hopper has the f64 instruction of this shape.
  static constexpr Domain kDomain{
      .operations = {Op::trsm}, .types = {Type::f32, Type::f64}, .needs = {Capability::wgmma}};
  static constexpr auto parameters() {
    return std::array{Parameter<StripsConfig>{"strips", &StripsConfig::strips}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return Triangle(p).order > 16 && Triangle(p).order <= 128;
  }
  static std::vector<StripsConfig> space(const Problem& /*p*/, const Target& /*target*/) {
    return {{1}, {2}, {4}, {8}};
  }

  bool fits(const Problem& p, const Target& target) const {
    return strips >= 1 && strips <= 8 && panels(p) <= kMaxSize / p.batch &&
           STRIPS_SHARED_BYTES(atoms(p)) <= target.device.shared_bytes;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    // Fitted to an H200. One block mostly waits; several on a multiprocessor are bound by their loads.
    const double squares = atoms(p) * (atoms(p) + 1) / 2.0;
    const double alone_us = 0.5 + atoms(p) * (0.5 + 0.09 * strips);
    const double busy_us = 0.033 * squares + 0.1 * atoms(p) * strips;
    const double blocks = ceil_div(panels(p) * p.batch, device.compute_units);
    const double resident = std::max<Index>(32 / atoms(p) / ceil_div(warps(p), 4), 1);
    return launch_us(device) + std::max({std::ceil(blocks / resident) * alone_us, blocks * busy_us,
                                         1.3 * memory_us(device, bytes_of(p))});
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Launch launch =
        triangle_launch(p, "cuda/level3/strips.cu", "strips_solve", panels(p) * p.batch, 32 * warps(p));
    launch.kernel.define("ATOMS", atoms(p)).define("THREADS", launch.threads).define("STRIPS", strips);
    launch.shared_bytes = STRIPS_SHARED_BYTES(atoms(p));
    return {{launch}};
  }

 private:
  static Index atoms(const Problem& p) { return round_up(Triangle(p).order, 32) / 8; }
  int warps(const Problem& p) const { return std::max(strips, static_cast<int>(atoms(p)) / 2); }
  Index panels(const Problem& p) const { return ceil_div(Triangle(p).count, Index{16} * strips); }
};

}  // namespace

const Family* triangle_strips_family() { return FamilyOf<StripsConfig>::instance(); }

}  // namespace tw
