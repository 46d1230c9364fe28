#include <bit>

#include "ops/qr/families/launches.hpp"
#include "plan/small_batch.hpp"

namespace tw::qr {
namespace {

/// Serves every problem with no scratch: a work-group applies one reflector to one column at a time.
struct UnblockedConfig {
  int threads = 1;

  static constexpr std::string_view kName = "qr_unblocked";
  static constexpr Domain kDomain{.operations = {Op::geqrf, Op::orgqr, Op::ormqr}};
  static constexpr auto parameters() {
    return std::array{Parameter<UnblockedConfig>{"threads", &UnblockedConfig::threads}};
  }

  static std::vector<UnblockedConfig> space(const Problem& /*p*/, const Target& target) {
    if (target.device.is_cpu) return {{1}};
    return {{static_cast<int>(std::bit_floor<unsigned>(std::min(target.device.max_block_threads, 256)))}};
  }

  bool fits(const Problem& p, const Target& target) const {
    return std::has_single_bit(unsigned(threads)) &&
           fits_block(target.device, threads, Index{threads} * size_of(p.type));
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double strips = ceil_div(p.n, width(p, device));
    const double work = operation_of(p.op).multiply_adds(p) / strips;
    // Making a reflector, or a column of Q, costs about as much as applying a few.
    const double columns = work / p.m + (p.op == Op::ormqr ? 0 : 3.0 * p.n);
    const double cycles = device.is_cpu ? columns * (30 + p.m * size_of(p.type) / 12.0)
                                        : columns * (2000 + 400.0 * p.m / threads);
    const double waves = std::ceil(strips * p.batch / (device.compute_units * (device.is_cpu ? 1 : 4)));
    return launch_us(device) + waves * cycles / (device.clock_ghz * 1e3);
  }

  Plan plan(const Problem& p, const Target& target) const {
    const Index columns = width(p, target.device);
    Launch launch{kernel_named(fmt::format("{}_unblocked", name(p.op)), p.type),
                  p.batch * ceil_div(p.n, columns), threads, arguments_of(p, columns)};
    launch.kernel.define("THREADS", threads);
    return {{launch}};
  }

 private:
  /// A work-group's columns. Only ORMQR's are independent of each other.
  static Index width(const Problem& p, const DeviceInfo& device) {
    return p.op == Op::ormqr ? ceil_div(p.n, ceil_div(Index{8} * device.compute_units, p.batch)) : p.n;
  }
};

}  // namespace

const Family* unblocked_family() { return FamilyOf<UnblockedConfig>::instance(); }

}  // namespace tw::qr
