#pragma once

#include <list>
#include <unordered_map>

#include "tune/search.hpp"

namespace tw {

/// Tunes shapes on one device within the budget.
class Campaign {
 public:
  Campaign(Rig& rig, std::vector<Shape> shapes);
  /// One result for each shape.
  std::vector<TuneResult> run();

 private:
  /// Gives each pending task a search, and returns those that want more time.
  std::vector<const Task*> run_pass(const std::vector<const Task*>& pending, bool is_first);
  Prior prior_of(const Problem& problem) const;
  /// Puts what has been measured in place of the estimates.
  void revise_stakes(std::vector<Task>& tasks) const;
  bool can_start(const Task& task) const;
  /// The first search whose kernels are compiled, or the end if the time runs out first.
  std::list<Search>::iterator await_ready();
  /// What the finals of the searches under way will need.
  double reserve_seconds();
  bool must_stop();
  void conclude(Search& search);
  void refuse(const Problem& problem, const std::string& cause);
  Index quota_of(const Task& task) const;

  Rig& rig_;
  std::vector<Shape> shapes_;
  std::unordered_map<Problem, TuneResult, ProblemHash> results_;
  std::list<Search> active_;
};

}  // namespace tw
