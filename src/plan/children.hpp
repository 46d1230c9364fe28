#pragma once

#include "plan/family.hpp"

namespace tw {

/// A plan with steps for every few columns stops here, where one matrix takes 256 GiB.
constexpr Index kLargestBlockedOrder = Index{1} << 18;

/// The estimates of a plan's children, added up. Its launches are not counted.
inline double estimate_children(const Plan& plan, const Target& target) {
  double us = 0;
  for (const Step& step : plan.steps) {
    if (const auto* child = std::get_if<Child>(&step)) us += target.estimate_child(child->problem);
  }
  return us;
}

}  // namespace tw
