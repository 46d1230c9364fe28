#pragma once

#include <set>
#include <unordered_map>

#include "plan/plan.hpp"

// From a Plan, whose steps may be child problems, to a Schedule of launches alone.
namespace tw {

using KernelSet = std::set<KernelSource>;
using Schedules = std::unordered_map<Problem, Schedule, ProblemHash>;

/// Those that the plan launches itself, without its children's.
KernelSet kernels_of(const Plan& plan);
KernelSet kernels_of(const Schedule& schedule);
/// Each problem once, in the order of the steps.
std::vector<Problem> children_of(const Plan& plan);

/// The plan with each child replaced by the launches of its schedule.
Schedule flatten(Plan plan, Index batch, const Schedules& children);

}  // namespace tw
