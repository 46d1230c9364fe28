#include "measure/residual_check.hpp"

namespace tw::qr {

check::Method check_method(const DeviceInfo& /*device*/, const Problem& p) {
  return check::residual_method(p, {});
}

}  // namespace tw::qr
