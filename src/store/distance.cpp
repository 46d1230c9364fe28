#include <cmath>

#include "store/catalog.hpp"

namespace tw {

double distance(const Problem& one, const Problem& other) {
  double sum = 0;
  for (const auto size :
       {&Problem::m, &Problem::n, &Problem::k, &Problem::kl, &Problem::ku, &Problem::batch}) {
    sum += std::abs(std::log2(std::max<double>(one.*size, 1) / std::max<double>(other.*size, 1)));
  }
  return sum;
}

}  // namespace tw
