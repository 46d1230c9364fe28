#include "plan/family.hpp"

namespace tw::qr {

const Family* thread_family();
const Family* tile_family();
const Family* tsqr_family();
const Family* panels_family();
const Family* products_family();
const Family* unblocked_family();

std::vector<const Family*> families() {
  return {thread_family(), tile_family(),     tsqr_family(),
          panels_family(), products_family(), unblocked_family()};
}

}  // namespace tw::qr
