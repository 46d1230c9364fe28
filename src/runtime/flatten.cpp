#include "runtime/flatten.hpp"

#include <algorithm>
#include <unordered_set>

namespace tw {

KernelSet kernels_of(const Plan& plan) {
  KernelSet kernels;
  for (const Step& step : plan.steps) {
    if (const auto* launch = std::get_if<Launch>(&step)) kernels.insert(launch->kernel);
  }
  return kernels;
}

KernelSet kernels_of(const Schedule& schedule) {
  KernelSet kernels;
  for (const Launch& launch : schedule.launches) kernels.insert(launch.kernel);
  return kernels;
}

std::vector<Problem> children_of(const Plan& plan) {
  std::unordered_set<Problem, ProblemHash> seen;
  std::vector<Problem> children;
  for (const Step& step : plan.steps) {
    const auto* child = std::get_if<Child>(&step);
    if (child != nullptr && seen.insert(child->problem).second) children.push_back(child->problem);
  }
  return children;
}

Schedule flatten(Plan plan, Index batch, const Schedules& children) {
  Schedule whole{.scratch_bytes = plan.scratch_bytes, .batch = batch};
  for (Step& step : plan.steps) {
    if (auto* launch = std::get_if<Launch>(&step)) {
      whole.launches.push_back(std::move(*launch));
      continue;
    }
    const Child& child = std::get<Child>(step);
    const Schedule& part = children.at(child.problem);
    whole.scratch_bytes = std::max(whole.scratch_bytes, plan.scratch_bytes + part.scratch_bytes);
    for (const Launch& launch : part.launches)
      rebase(whole.launches.emplace_back(launch), child, plan.scratch_bytes);
  }
  return whole;
}

}  // namespace tw
