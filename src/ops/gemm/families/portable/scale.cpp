#include <algorithm>

#include "ops/gemm/families/product.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// A product with nothing to multiply: the epilogue alone.
struct ScaleConfig {
  static constexpr std::string_view kName = "scale";
  static constexpr Domain kDomain{
      .operations = gemm::kProducts, .types = kInputTypes, .features = kProductFeatures};
  static constexpr auto parameters() { return std::array<Parameter<ScaleConfig>, 0>{}; }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return p.k == 0; }
  static std::vector<ScaleConfig> space(const Problem& /*p*/, const Target& /*target*/) { return {{}}; }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return true; }

  double estimate(const Problem& p, const Target& target) const {
    return launch_us(target.device) + memory_us(target.device, 2 * bytes_of(p));
  }

  Plan plan(const Problem& p, const Target& target) const {
    const int threads = std::min(256, target.device.max_block_threads);
    Launch launch{
        .kernel = epilogue_kernel(p, "portable/scale.cl", "scale_output").define("THREADS", threads),
        .blocks = ceil_div(p.m * p.n * p.batch, threads),
        .threads = threads,
        .arguments = epilogue_arguments(p)};
    launch.arguments[0] = constant_argument(p, 0);  // an infinite alpha must not meet the empty sum
    launch.arguments.insert(launch.arguments.end(), {p.m, p.n, p.batch});
    return {{launch}};
  }
};

}  // namespace

const Family* scale_family() { return FamilyOf<ScaleConfig>::instance(); }

}  // namespace tw
