#include "common/call_size.hpp"

#include <algorithm>
#include <cmath>

#include "problem/operation.hpp"

namespace tw::dropin {
namespace {

double products_of(const Problem& problem) { return flops_of(problem) / (is_complex(problem.type) ? 8 : 2); }

}  // namespace

std::vector<Problem> parts_of(const Problem& problem) {
  const auto split = operation_of(problem.op).parts;
  std::vector<Problem> parts = split != nullptr ? split(problem) : std::vector{problem};
  std::erase_if(parts, [](const Problem& part) { return extent_of(part, output_of(part)).empty(); });
  return parts;
}

double equivalent_order(const Problem& problem) {
  const double products = products_of(problem);
  const double elements = bytes_of(problem) / size_of(problem.type);
  return std::min(std::cbrt(products) + 0.5, 3 * products / elements);
}

bool is_too_small(const Problem& problem) {
  constexpr double kLeastProducts = 256.0 * 256 * 256;
  // The factorizations that give tau or values apply many reflectors one at a time, far below GEMM's speed.
  constexpr double kReflectorSlowness = 4;
  const double slowness = operation_of(problem.op).has(Slot::x) ? kReflectorSlowness : 1;
  return slowness * products_of(problem) < kLeastProducts ||
         slowness * equivalent_order(problem) < kLeastOrder;
}

}  // namespace tw::dropin
