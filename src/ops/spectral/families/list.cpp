#include "plan/family.hpp"

namespace tw::spectral {

std::vector<const Family*> families() { return {}; }

}  // namespace tw::spectral
