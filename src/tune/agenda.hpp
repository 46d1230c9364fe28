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
  Index calls = 0;                 ///< As a shape.
  double stake_us = 0;             ///< What tuning may save in all its calls.
  std::optional<double> rival_us;  ///< See Rival.
  double share = 0;                ///< Of the budget.
  int level = 0;                   ///< Above those of its children, which are tuned first.
  /// A shape of more than the mean stake, or its descendant. A budget that runs out must not cost these.
  bool is_urgent = false;
};

struct Agenda {
  std::vector<Task> tasks;  ///< The urgent first, then by level, then the highest stake first.
  /// Why the device cannot do a shape, by `to_key`.
  std::map<std::string, std::string> refusals;
};

/// What is known of one call of a shape before a search.
struct Prior {
  std::optional<double> us;  ///< Its winner's.
  std::optional<double> rival_us;
};

/// A search is not expected to beat the cost model's estimate, or its own first candidates, by more.
constexpr double kMostTuningGain = 2;

/// What tuning may save in a call that we can now do in `us`.
double stake_of(double us, std::optional<double> rival_us);

/// Sets the shares of these tasks by their stakes.
void share_out(const std::vector<Task*>& tasks);

/// Shapes that come after `give_up` says so are left out.
Agenda make_agenda(const std::vector<Shape>& shapes, const DeviceInfo& device, Planner& planner,
                   const std::function<bool()>& give_up,
                   const std::function<Prior(const Problem&)>& prior_of = {});

}  // namespace tw
