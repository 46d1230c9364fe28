#include "measure/product_check.hpp"
#include "ops/symmetric/operation.hpp"

namespace tw::symmetric {

check::Method check_method(const DeviceInfo& device, const Problem& p) {
  using check::Rule;
  if (kProducts.contains(p.op)) return product_method(device, p, check::sided_product(p, Rule::product));
  const bool has_b = operation_of(p.op).has(Slot::b);
  const Trans second = p.trans_a == Trans::n ? mirroring(p) : Trans::n;
  return check::product_method(
      device, p,
      {has_b ? Rule::two_sided : Rule::product, {Slot::a, p.trans_a}, {has_b ? Slot::b : Slot::a, second}});
}

}  // namespace tw::symmetric
