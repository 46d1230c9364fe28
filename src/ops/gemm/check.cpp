#include "measure/product_check.hpp"

namespace tw::gemm {

check::Method check_method(const DeviceInfo& device, const Problem& p) {
  return check::product_method(device, p, {check::Rule::product, {Slot::a, p.trans_a}, {Slot::b, p.trans_b}});
}

}  // namespace tw::gemm
