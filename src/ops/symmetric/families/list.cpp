#include "plan/family.hpp"

namespace tw {

const Family* symm_mirror_family();
const Family* symm_direct_family();
const Family* rank_update_family();

namespace symmetric {

std::vector<const Family*> families() {
  return {symm_mirror_family(), symm_direct_family(), rank_update_family()};
}

}  // namespace symmetric
}  // namespace tw
