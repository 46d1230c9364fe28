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
    constexpr double kLoadCycles = 3500;
    constexpr double kSubstitutionCycles = 420;  // of an atom, mostly spent waiting
    const double squares = atoms(p) * (atoms(p) + 1) / 2.0;
    const double blocks = ceil_div(panels(p) * p.batch, device.compute_units);
    const double resident = std::max<Index>(2048 / (8 * atoms(p) + 64) / warps(p), 1);
    const double alone = kLoadCycles + atoms(p) * kSubstitutionCycles + squares * (32 + 80.0 / warps(p));
    const double busy = squares * 16 + strips * (atoms(p) * 50 + squares * 8);
    const double cycles = overlapped_us(std::ceil(blocks / resident) * alone, blocks * busy);
    return launch_us(device) +
           overlapped_us(cycles / (device.clock_ghz * 1e3), memory_us(device, bytes_of(p)));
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
