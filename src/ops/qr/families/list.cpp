#include "plan/family.hpp"

namespace tw::qr {

const Family* unblocked_family();

std::vector<const Family*> families() { return {unblocked_family()}; }

}  // namespace tw::qr
