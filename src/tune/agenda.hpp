#pragma once

#include <map>

#include "shapes/shapes.hpp"
#include "tune/planner.hpp"

namespace tw {

/// A problem to tune: one of the user's shapes, or a child that much of a shape's time goes to.
struct Task {
  Problem problem;
  std::vector<std::string> hints;
  bool is_shape = false;
  double total_us = 0;  ///< The cost model's time for all its calls.
  double share = 0;     ///< Of the budget.
  int level = 0;        ///< Above those of its children, which are tuned first.
  /// A shape of more than the mean time, or its descendant. A budget that runs out must not cost these.
  bool is_urgent = false;
};

struct Agenda {
  std::vector<Task> tasks;  ///< The urgent first, then by level, then the costliest first.
  /// Why the device cannot do a shape, by `to_key`.
  std::map<std::string, std::string> refusals;
};

/// Shapes that come after `give_up` says so are left out.
Agenda make_agenda(const std::vector<Shape>& shapes, const DeviceInfo& device, Planner& planner,
                   const std::function<bool()>& give_up);

}  // namespace tw
