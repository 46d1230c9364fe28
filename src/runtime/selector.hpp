#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "plan/family.hpp"
#include "runtime/failed_kernels.hpp"
#include "runtime/scratch_cap.hpp"

namespace tw {

/// Where a choice comes from. Reports spell them `tuned`, `nearby` and `model`.
enum class Source : std::uint8_t { tuned, nearby, model };
std::string_view name(Source source);

struct Estimate {
  Candidate candidate;
  double us = 0;
};

struct Selection {
  Candidate candidate;
  Source source = Source::model;
  double estimated_us = 0;
  std::optional<Winner> winner;  ///< The store's entry behind a tuned or nearby choice.

  /// Why, in a line for people.
  std::string reason() const;
};

/// A call's problem or one of the children that it comes down to, with the candidate that serves it.
struct Subproblem {
  Problem problem;
  Candidate candidate;
  Index scratch_limit = 0;
  KernelSet kernels;  ///< Those that it launches itself.
};

struct Expansion {
  Schedule schedule;
  std::vector<Subproblem> parts;  ///< Children come before their parents.
};

/// Chooses candidates and expands their plans. It needs no device, only a description. Not thread-safe.
/// Problems are normalized and not empty. It never chooses a candidate that would launch a failed kernel.
class Selector {
 public:
  Selector(DeviceInfo device, std::shared_ptr<Catalog> catalog, CompilerIdentity compiler = {});

  /// Every family's candidates, the fastest by the cost model first.
  /// Throws TW_UNSUPPORTED, with the cause, where the device cannot do the problem, and TW_COMPILE_FAILED
  /// where all its kernels have failed.
  std::vector<Estimate> rank(const Problem& problem, Index scratch_limit);
  /// The tuned entry, else a tuned neighbour that the cost model accepts, else the cost model's favourite.
  /// The same problem with a beta of 0 is the closest neighbour.
  Selection select(const Problem& problem, Index scratch_limit);
  /// The same, or nothing where no candidate is usable.
  std::optional<Selection> try_select(const Problem& problem, Index scratch_limit);
  /// The cost model's figure, or nothing where the candidate does not fit the problem.
  std::optional<double> estimate(const Problem& problem, const Candidate& candidate, Index scratch_limit);

  /// For one that fits: whether none of its kernels has failed, and the catalog's Stock, if any, has them
  /// all.
  bool is_usable(const Problem& problem, const Candidate& candidate, Index scratch_limit);

  /// The candidate's own plan. Throws TW_UNSUPPORTED where it does not fit.
  Plan plan(const Problem& problem, const Candidate& candidate, Index scratch_limit);
  /// That plan with each child selected and replaced by its launches.
  Schedule schedule(const Problem& problem, const Candidate& candidate, Index scratch_limit);
  /// The same, with the choices behind it.
  Expansion expand(const Problem& problem, const Candidate& candidate, Index scratch_limit);

  /// Never chooses this kernel again, whether or not the catalog can keep its failure.
  void reject(const KernelSource& kernel);
  /// Drops remembered choices, after the store has changed.
  void forget();

 private:
  /// By scratch limit. Recursive families ask about the same children again and again.
  template <class Value>
  using Memo = std::map<Index, std::unordered_map<Problem, Value, ProblemHash>>;

  Target target(Index scratch_limit);
  /// `rank`, with the failed kernels left in.
  std::vector<Estimate> estimate_all(const Problem& problem, Index scratch_limit);
  std::optional<Selection> from_store(const Problem& problem, const Winner& winner, Source source,
                                      Index scratch_limit);
  Estimate favourite(const Problem& problem, Index scratch_limit);
  std::optional<Estimate> usable_favourite(const Problem& problem, Index scratch_limit);
  std::optional<Estimate> first_usable(const Problem& problem, std::span<const Estimate> ranking,
                                       Index scratch_limit, std::size_t failures_in_family);
  bool has_usable_kernels(const Problem& problem, const Candidate& candidate, Index scratch_limit);
  bool may_choose_any() { return stock_ == nullptr && failed_.empty(); }
  [[noreturn]] void fail_for_want_of_kernels(const Problem& problem);

  DeviceInfo device_;
  std::shared_ptr<Catalog> catalog_;
  const Stock* stock_;
  FailedKernels failed_;
  Memo<Estimate> favourites_;
  Memo<std::optional<Estimate>> usable_favourites_;
  Memo<std::map<std::string, bool>> usable_;  ///< By Candidate::text.
};

}  // namespace tw
