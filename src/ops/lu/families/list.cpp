#include "plan/family.hpp"

namespace tw::lu {

const Family* thread_family();
const Family* warp_family();
const Family* registers_family();
const Family* blocked_family();
const Family* small_solve_family();
const Family* trsm_solve_family();
const Family* trsm_inverse_family();
const Family* driver_family();

std::vector<const Family*> families() {
  return {thread_family(),      warp_family(),       registers_family(),    blocked_family(),
          small_solve_family(), trsm_solve_family(), trsm_inverse_family(), driver_family()};
}

}  // namespace tw::lu
