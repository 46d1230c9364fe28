#include <algorithm>

#include "plan/family.hpp"

namespace tw::vector {

std::vector<const Family*> level1_families();
std::vector<const Family*> level2_families();
const Family* gemv_family();
const Family* cpu_gemv_family();
const Family* symv_family();

std::vector<const Family*> families() {
  std::vector<const Family*> all = level1_families();
  all.insert(all.end(), {gemv_family(), cpu_gemv_family(), symv_family()});
  std::ranges::copy(level2_families(), std::back_inserter(all));
  return all;
}

}  // namespace tw::vector
