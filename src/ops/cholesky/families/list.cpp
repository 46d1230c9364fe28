#include "plan/family.hpp"

namespace tw::cholesky {

const Family* thread_family();
const Family* warp_family();
const Family* tiles_family();
const Family* blocked_family();
const Family* small_solve_family();
const Family* trsm_solve_family();
const Family* driver_family();

std::vector<const Family*> families() {
  return {thread_family(),      warp_family(),       tiles_family(), blocked_family(),
          small_solve_family(), trsm_solve_family(), driver_family()};
}

}  // namespace tw::cholesky
