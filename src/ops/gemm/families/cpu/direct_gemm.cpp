#include "ops/gemm/families/cpu/negligible.hpp"
#include "ops/gemm/families/product.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// See `kernels/opencl/direct_gemm.cl`.
struct DirectGemmConfig {
  static constexpr std::string_view kName = "cpu_direct";
  static constexpr Domain kDomain{.operations = gemm::kProducts,
                                  .types = kBlasTypes,
                                  .features = kProductFeatures,
                                  .needs = {Capability::cpu}};
  static constexpr auto parameters() { return std::array<Parameter<DirectGemmConfig>, 0>{}; }

  static bool serves(const Problem& p, const DeviceInfo& device) { return cpu::is_negligible(p, device); }
  static std::vector<DirectGemmConfig> space(const Problem& /*p*/, const Target& /*target*/) { return {{}}; }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return true; }

  double estimate(const Problem& /*p*/, const Target& target) const { return launch_us(target.device); }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Launch launch{.kernel = epilogue_kernel(p, "opencl/direct_gemm.cl", "direct_gemm"),
                  .blocks = 1,
                  .arguments = epilogue_arguments(p)};
    launch.kernel.define("KEEP_LOWER", false).define("KEEP_UPPER", false);
    if (p.k == 0)
      launch.arguments[0] = constant_argument(p, 0);  // an infinite alpha must not meet the empty sum
    launch.arguments.insert(launch.arguments.end(), {p.m, p.n, p.k, p.batch, matrix_argument(p, Slot::a),
                                                     matrix_argument(p, Slot::b), options(p)});
    return {{launch}};
  }

 private:
  static Index options(const Problem& p) {
    const auto bits = [](Trans trans) { return (trans != Trans::n ? 1 : 0) | (trans == Trans::c ? 2 : 0); };
    const int triangle = p.uplo == Uplo::lower ? 16 : 32;
    return bits(p.trans_a) | bits(p.trans_b) << 2 | (p.op == Op::gemmt ? triangle : 0);
  }
};

}  // namespace

const Family* cpu_direct_family() { return FamilyOf<DirectGemmConfig>::instance(); }

}  // namespace tw
