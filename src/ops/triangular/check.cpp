#include "measure/product_check.hpp"

namespace tw::triangular {

check::Method check_method(const DeviceInfo& device, const Problem& p) {
  using check::Rule;
  if (p.op == Op::trtri) return check::product_method(device, p, {Rule::inverse, {Slot::a}, {Slot::a}});
  return product_method(device, p,
                        check::sided_product(p, p.op == Op::trsm ? Rule::solution : Rule::product));
}

}  // namespace tw::triangular
