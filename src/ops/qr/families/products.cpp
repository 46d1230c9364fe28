// ORMQR as matrix products. A block of reflectors is I - V inverse(U) V', where the triangle U has V' V above
// its diagonal, and 1 / tau on it.
#include "ops/qr/families/launches.hpp"
#include "ops/qr/families/sampling.hpp"
#include "plan/children.hpp"
#include "plan/roofline.hpp"

namespace tw::qr {
namespace {

/// A batch of matrices in scratch.
struct Temporary {
  View view;
  Layout layout;

  /// Columns start on 16 bytes in every type.
  Temporary(Plan& plan, const Problem& p, Index rows, Index columns)
      : layout{round_up(rows, 4), round_up(rows, 4) * columns} {
    view = plan.reserve(layout.stride * p.batch * size_of(p.type));
  }

  View from_second_column(Type type) const { return {view.slot, view.offset + layout.ld * size_of(type)}; }
  MatrixArgument argument() const { return {view, layout.ld, layout.stride}; }
};

struct ProductsConfig {
  int block = 32;

  static constexpr std::string_view kName = "ormqr_products";
  static constexpr Domain kDomain{.operations = {Op::ormqr}};
  static constexpr auto parameters() {
    return std::array{Parameter<ProductsConfig>{"block", &ProductsConfig::block}};
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.k > 0 && p.k <= kLargestBlockedOrder && p.m <= kMaxSize - 4;
  }

  /// The widest blocks that fit. Short reflectors do not repay five steps and their kernels.
  static std::vector<ProductsConfig> space(const Problem& p, const Target& target) {
    std::vector<ProductsConfig> configs;
    if (p.m <= 128) return configs;
    const std::size_t most = p.k > 256 ? 3 : p.k > 64 ? 2 : 1;
    for (ProductsConfig one{256}; one.block >= 4 && configs.size() < most; one.block /= 2) {
      if ((one.block < 2 * p.k || one.block == 4) && one.fits(p, target)) configs.push_back(one);
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    const double width = round_up(std::min<Index>(block, p.k), 4);
    const double bytes = width * (round_up(p.m, 4) + width + p.n) * p.batch * size_of(p.type);
    return block >= 4 && bytes + 3 * kScratchAlignment <= static_cast<double>(target.scratch_limit);
  }

  double estimate(const Problem& p, const Target& target) const {
    return sampled_sum(ceil_div(p.k, block), [&](Index step) {
      Problem sample = p;
      sample.m = step == 0 ? p.m : std::min(coarse(p.m - step * block), p.m);
      sample.k = std::min<Index>(block, p.k - step * block);
      const double copied = 2.0 * sample.m * sample.k * p.batch * size_of(p.type);
      return 2 * launch_us(target.device) + memory_us(target.device, copied) +
             estimate_children(plan(sample, target), target);
    });
  }

  Plan plan(const Problem& p, const Target& target) const {
    Plan plan;
    const Index widest = std::min<Index>(block, p.k);
    const Temporary v(plan, p, p.m, widest);
    const Temporary u(plan, p, widest, widest);
    const Temporary w(plan, p, widest, p.n);
    const ScalarArgument one = constant_argument(p, 1);
    const ScalarArgument zero = constant_argument(p, 0);
    const Index steps = ceil_div(p.k, block);
    for (Index step = 0; step < steps; ++step) {
      const Index first = (p.trans_a == Trans::n ? steps - 1 - step : step) * block;
      const Index width = std::min<Index>(block, p.k - first);
      const Index rows = p.m - first;
      const View b = view_at(p, Slot::b, first, 0);
      plan.steps.emplace_back(segments_launch(
          "block_reflector", p, {rows, width}, target.device,
          KernelArguments<void(BLOCK_REFLECTOR_PARAMETERS)>::of(
              matrix_argument(p, Slot::a, first, first), matrix_argument(p, Slot::x, 0, first), v.argument(),
              u.argument(), rows, width, p.batch)));
      // A triangle that starts one column to the right misses the diagonal.
      const View above = u.from_second_column(p.type);
      plan.add_child(p, {.problem = {.op = Op::gemmt,
                                     .type = p.type,
                                     .trans_a = Trans::c,
                                     .uplo = Uplo::upper,
                                     .m = width - 1,
                                     .n = width - 1,
                                     .k = rows,
                                     .batch = p.batch,
                                     .a = v.layout,
                                     .b = v.layout,
                                     .c = u.layout},
                         .a = v.view,
                         .b = v.from_second_column(p.type),
                         .c = above,
                         .d = above,
                         .alpha = one,
                         .beta = zero});
      plan.add_child(p, {.problem = {.type = p.type,
                                     .trans_a = Trans::c,
                                     .m = width,
                                     .n = p.n,
                                     .k = rows,
                                     .batch = p.batch,
                                     .a = v.layout,
                                     .b = p.b,
                                     .c = w.layout},
                         .a = v.view,
                         .b = b,
                         .c = w.view,
                         .d = w.view,
                         .alpha = one,
                         .beta = zero});
      plan.add_child(p, {.problem = {.op = Op::trsm,
                                     .type = p.type,
                                     .trans_a = p.trans_a,
                                     .uplo = Uplo::upper,
                                     .m = width,
                                     .n = p.n,
                                     .batch = p.batch,
                                     .a = u.layout,
                                     .b = w.layout},
                         .a = u.view,
                         .b = w.view,
                         .alpha = one});
      plan.add_child(p, {.problem = {.type = p.type,
                                     .m = rows,
                                     .n = p.n,
                                     .k = width,
                                     .batch = p.batch,
                                     .a = v.layout,
                                     .b = w.layout,
                                     .c = p.b},
                         .a = v.view,
                         .b = w.view,
                         .c = b,
                         .d = b,
                         .alpha = constant_argument(p, -1),
                         .beta = one});
    }
    return plan;
  }
};

}  // namespace

const Family* products_family() { return FamilyOf<ProductsConfig>::instance(); }

}  // namespace tw::qr
