// GEQRF and ORGQR of a tall matrix, through a much shorter one.
//
// The rows below the first n are cut into chunks, and each is factored by itself. So A = D S, where the stack
// S has A's first n rows above the chunks' triangles, and D = diag(I, Q1, Q2, ...) has orthonormal columns. D
// leaves the first n rows alone, so it maps the reflectors of S to those of A, with the same tau and the same
// R. In the same way it maps the Q of a stack of reflectors to the Q of the long ones.
#include "ops/qr/families/tile.hpp"

namespace tw::qr {
namespace {

struct TsqrConfig : TileShape {
  static constexpr std::string_view kName = "qr_tsqr";
  static constexpr Domain kDomain{.operations = {Op::geqrf, Op::orgqr}};
  static constexpr auto parameters() { return parameters_of<TsqrConfig>(); }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return p.n <= 64 && p.m > 2 * p.n; }

  static std::vector<TsqrConfig> space(const Problem& p, const Target& target) {
    std::vector<TsqrConfig> configs;
    if (target.device.is_cpu) return configs;
    const Index width = side_for(p.n, 8, 1);
    for (Index height = std::max<Index>(4 * width, 128); height <= 1024 && height < p.m; height *= 2) {
      for (const TileShape& shape : teams_for(height, width)) configs.push_back({shape});
    }
    return configs;
  }

  /// A chunk has more than half a tile's rows, so the stack is shorter than A.
  bool fits(const Problem& p, const Target& target) const {
    return is_valid(p.type, target.device) && p.n <= tile_n && 4 * p.n <= tile_m &&
           chunks(p) * p.batch <= kMaxSize &&
           1.0 * (stack_ld(p) + chunks(p)) * p.n * p.batch * size_of(p.type) + 2 * kScratchAlignment <=
               static_cast<double>(target.scratch_limit);
  }

  double estimate(const Problem& p, const Target& target) const {
    const auto us = [&](TileJob job) {
      return launch_time_us(job, p.type, chunks(p) * p.batch, reflectors_of(p), target.device);
    };
    const Problem stack{.op = p.op, .type = p.type, .m = stack_rows(p), .n = p.n, .k = p.k, .batch = p.batch};
    return us(TileJob::factor) + target.estimate_child(normalized(stack)) + us(TileJob::apply);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Plan plan;
    const Layout layout{stack_ld(p), stack_ld(p) * p.n};
    const View stack = plan.reserve(layout.stride * p.batch * size_of(p.type));
    const View chunk_tau = plan.reserve(chunks(p) * p.n * p.batch * size_of(p.type));
    const std::vector<Argument> arguments = KernelArguments<void(TSQR_PARAMETERS)>::of(
        matrix_argument(p, Slot::a), {stack, layout.ld, layout.stride}, {chunk_tau, 1, chunks(p) * p.n}, p.m,
        p.n, reflectors_of(p), p.batch, chunks(p));
    const auto add_launch = [&](const std::string& entry) {
      plan.steps.emplace_back(launch(entry, p.type, chunks(p) * p.batch, target.device, arguments));
    };
    add_launch("tsqr_reduce");
    plan.add_child(p, {.problem = {.op = p.op,
                                   .type = p.type,
                                   .m = stack_rows(p),
                                   .n = p.n,
                                   .k = p.k,
                                   .batch = p.batch,
                                   .a = layout,
                                   .x = p.x},
                       .a = stack});
    add_launch("tsqr_expand");
    return plan;
  }

 private:
  Index chunks(const Problem& p) const { return ceil_div(p.m - p.n, tile_m); }
  Index stack_rows(const Problem& p) const { return (chunks(p) + 1) * p.n; }
  Index stack_ld(const Problem& p) const { return round_up(stack_rows(p), 8); }
};

}  // namespace

const Family* tsqr_family() { return FamilyOf<TsqrConfig>::instance(); }

}  // namespace tw::qr
