#include <algorithm>
#include <bit>

#include "ops/triangular/families/triangle.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// Substitution with a thread for each row, which spares a recursion most of its launches:
/// `kernels/opencl/level3/row_triangle.cl`.
struct RowTriangleConfig {
  int threads = 256;  ///< And the largest order that the kernel takes.
  int columns = 4;    ///< For one block.

  static constexpr int kLargestOrder = 256;
  static constexpr std::string_view kName = "triangle_rows";
  static constexpr Domain kDomain{.operations = {Op::trsm, Op::trmm},
                                  .needs = {Capability::opencl_c, Capability::gpu}};
  static constexpr auto parameters() {
    using P = Parameter<RowTriangleConfig>;
    return std::array{P{"threads", &RowTriangleConfig::threads}, P{"columns", &RowTriangleConfig::columns}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return Triangle(p).order <= kLargestOrder;
  }

  static std::vector<RowTriangleConfig> space(const Problem& p, const Target& /*target*/) {
    const Triangle triangle(p);
    const int threads = static_cast<int>(std::bit_ceil<std::uint64_t>(std::max<Index>(triangle.order, 32)));
    std::vector<RowTriangleConfig> list;
    for (int columns = 1; columns <= 16 && columns < 2 * triangle.count; columns *= 2)
      list.push_back({threads, columns});
    return list;
  }

  bool fits(const Problem& p, const Target& target) const {
    const Index shared_bytes =
        (Index{step(p)} * (2 * columns + step(p)) + Index{2} * threads) * size_of(p.type);
    return threads >= Triangle(p).order && threads % 32 == 0 &&
           threads <= std::min(kLargestOrder, target.device.max_block_threads) && columns >= 1 &&
           columns <= 128 / size_of(p.type) && shared_bytes <= target.device.shared_bytes &&
           blocks(p) <= kMaxSize;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double order = Triangle(p).order;
    const double steps = ceil_div(Triangle(p).order, step(p));
    const double per_unit = ceil_div(blocks(p), device.compute_units);
    const int registers = 40 + (3 * step(p) + columns) * size_of(p.type) / 4;
    const double residents = std::clamp(65536 / (registers * threads), 1, 16);

    // In multiply-adds. Each takes an operand from local memory, and a substitution keeps a whole warp busy.
    const double work = order * (order + 32) / 2 * (3.0 * columns + 12) + steps * 64.0 * step(p) * step(p);
    const double work_us = work / scalar_rate(device, p.type);
    constexpr double kStepUs = 0.5;
    const double block_us = 1.5 + steps * kStepUs + work_us;
    return launch_us(device) +
           smooth_maximum<4>({per_unit * work_us, block_us * std::max(1.0, per_unit / residents),
                              memory_us(device, 1.3 * bytes_of(p))});
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Launch launch = triangle_launch(p, "opencl/level3/row_triangle.cl", "row_triangle", blocks(p), threads);
    launch.kernel.define("THREADS", threads).define("COLUMNS", columns).define("STEP", step(p));
    fix_options(launch, Triangle(p), Triangle::kMultiply);
    return {{launch}};
  }

 private:
  static int step(const Problem& p) { return is_complex(p.type) ? 8 : 16; }
  Index blocks(const Problem& p) const { return ceil_div(Triangle(p).count, columns) * p.batch; }
};

}  // namespace

const Family* triangle_rows_family() { return FamilyOf<RowTriangleConfig>::instance(); }

}  // namespace tw
