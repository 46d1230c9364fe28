#include <algorithm>

#include "ops/gemm/families/cpu/tile.hpp"

namespace tw {
namespace {

/// See `kernels/opencl/packed_trsm.cl`. Larger triangles reach it through recursion.
struct PackedTrsmConfig {
  int vectors = 2;
  int columns = 6;
  int block = 128;  ///< Right-hand sides for one work-item.

  static constexpr std::string_view kName = "cpu_trsm";
  static constexpr Domain kDomain{.operations = {Op::trsm}, .needs = {Capability::cpu}};
  static constexpr auto parameters() {
    using C = PackedTrsmConfig;
    return std::to_array<Parameter<C>>(
        {{"vectors", &C::vectors}, {"columns", &C::columns}, {"block", &C::block}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return order(p) <= cpu::kMaxDepth; }

  static std::vector<PackedTrsmConfig> space(const Problem& p, const Target& target) {
    const Index most = cpu::panel_room(target.device) / ((order(p) + 1) * size_of(p.type));
    std::vector<PackedTrsmConfig> configs;
    for (const cpu::Tile& tile : cpu::Tile::choices(target.device, p.type)) {
      for (const Index block : cpu::even_blocks(sides(p), tile.rows(), most, target.device.compute_units))
        configs.push_back({tile.vectors(), tile.columns(), static_cast<int>(block)});
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    const cpu::Tile tile(target.device, p.type, vectors, columns);
    return tile.fits_registers() && block > 0 && block % tile.rows() == 0 &&
           tile.panel_bytes(block, order(p)) <= cpu::private_bytes(target.device);
  }

  double estimate(const Problem& p, const Target& target) const {
    constexpr double kTaskCycles = 200;
    constexpr double kUnknownCycles = 25;  // a division, which the next unknown waits for
    constexpr double kStrideCycles = 10;   // a strip across columns takes a cache line for each step
    const DeviceInfo& device = target.device;
    const cpu::Tile tile(device, p.type, vectors, columns);
    const Index rows = round_up(std::min<Index>(block, sides(p)), tile.rows());
    const double steps = 0.5 * order(p) * ceil_div(order(p), columns);
    const double solving =
        1.0 * rows / tile.rows() * (steps * tile.step_cycles() + order(p) * kUnknownCycles);
    const double strips =
        steps * (is_strip_transposed(p) ? kStrideCycles : columns * cpu::pack_cycles(device, p.type, false));
    const double panels = 2.0 * rows * order(p) * cpu::pack_cycles(device, p.type, p.side == Side::left);
    return cpu::tasks_us(device, 1.0 * ceil_div(sides(p), block) * p.batch,
                         kTaskCycles + solving + strips + panels, bytes_of(p));
  }

  Plan plan(const Problem& p, const Target& target) const {
    Launch launch{.kernel = {"opencl/packed_trsm.cl", "packed_trsm"},
                  .blocks = ceil_div(sides(p), block) * p.batch,
                  .arguments = {alpha_argument(p), matrix_argument(p, Slot::a), matrix_argument(p, Slot::b),
                                order(p), sides(p), Index{block}}};
    KernelSource& kernel = launch.kernel;
    kernel.define("IN_TYPE", p.type).define("UNIT_DIAGONAL", p.diag == Diag::unit);
    kernel.define("TRANS_PANEL", p.side == Side::left).define("TRANS_STRIP", is_strip_transposed(p));
    kernel.define("CONJ_STRIP", p.trans_a == Trans::c);
    kernel.define("FORWARD", is_strip_transposed(p) == (p.uplo == Uplo::lower));
    cpu::Tile(target.device, p.type, vectors, columns).define(kernel);
    return {{launch}};
  }

 private:
  static Index order(const Problem& p) { return p.side == Side::left ? p.m : p.n; }
  static Index sides(const Problem& p) { return p.side == Side::left ? p.n : p.m; }
  /// Whether an equation's factors lie along a row of A.
  static bool is_strip_transposed(const Problem& p) {
    return (p.side == Side::left) == (p.trans_a == Trans::n);
  }
};

}  // namespace

const Family* cpu_trsm_family() { return FamilyOf<PackedTrsmConfig>::instance(); }

}  // namespace tw
