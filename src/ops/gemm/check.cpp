#include "measure/product_check.hpp"

namespace tw::gemm {

check::Method check_method(const DeviceInfo& device, const Problem& p) {
  const Slot right = p.gram ? Slot::a : Slot::b;
  return check::product_method(device, p, {check::Rule::product, {Slot::a, p.trans_a}, {right, p.trans_b}});
}

}  // namespace tw::gemm
