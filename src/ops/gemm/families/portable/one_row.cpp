#include "ops/gemm/families/product.hpp"
#include "plan/composite.hpp"

namespace tw {
namespace {

/// A result of one row with no gaps is also a column, and `tall` has its kernels for columns.
struct OneRowConfig : Composite<OneRowConfig> {
  static constexpr std::string_view kName = "one_row";
  static constexpr Domain kDomain{
      .operations = {Op::gemm}, .types = kBlasTypes | Set{Type::f16, Type::bf16}, .needs = {Capability::gpu}};

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.m == 1 && p.n >= 128 && p.k > 0 && p.c.ld == 1 && p.d.ld == 1 && p.trans_a != Trans::c &&
           p.trans_b == Trans::t;
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Problem column = p;
    column.m = p.n;
    column.n = 1;
    column.trans_a = Trans::n;
    column.trans_b = p.trans_a == Trans::n ? Trans::t : Trans::n;
    std::swap(column.a, column.b);
    column.c.ld = column.d.ld = p.n;
    Plan plan;
    plan.add_child(p, {.problem = column, .a = {Slot::b}, .b = {Slot::a}});
    return plan;
  }
};

}  // namespace

const Family* one_row_family() { return FamilyOf<OneRowConfig>::instance(); }

}  // namespace tw
