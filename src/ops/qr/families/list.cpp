#include "plan/family.hpp"

namespace tw::qr {

std::vector<const Family*> families() { return {}; }

}  // namespace tw::qr
