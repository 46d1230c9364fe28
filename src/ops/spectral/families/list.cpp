#include "plan/family.hpp"

namespace tw::spectral {

const Family* syev_jacobi_family();
const Family* tridiagonal_family();
const Family* syev_resident_family();
const Family* gesvd_jacobi_family();
const Family* bidiagonal_family();
const Family* gesvd_resident_family();
const Family* qr_first_family();

std::vector<const Family*> families() {
  return {syev_jacobi_family(), tridiagonal_family(),    syev_resident_family(), gesvd_jacobi_family(),
          bidiagonal_family(),  gesvd_resident_family(), qr_first_family()};
}

}  // namespace tw::spectral
