#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "plan/family.hpp"
#include "store/catalog.hpp"

namespace tw {

constexpr Index kDefaultScratchLimit = 256 * kMiB;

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

/// Chooses candidates and expands their plans. It needs no device, only a description. Not thread-safe.
/// Problems are normalized and not empty.
class Selector {
 public:
  Selector(DeviceInfo device, std::shared_ptr<Catalog> catalog);

  /// Every family's candidates, the fastest by the cost model first.
  /// Throws TW_UNSUPPORTED, with the cause, where the device cannot do the problem.
  std::vector<Estimate> rank(const Problem& problem, Index scratch_limit);
  /// The tuned entry, else a tuned neighbour that the cost model accepts, else the cost model's favourite.
  /// The same problem with a beta of 0 is the closest neighbour.
  Selection select(const Problem& problem, Index scratch_limit);
  /// The same, or nothing where the catalog's Stock has no kernels for the problem.
  std::optional<Selection> try_select(const Problem& problem, Index scratch_limit);
  /// The cost model's figure, or nothing where the candidate does not fit the problem.
  std::optional<double> estimate(const Problem& problem, const Candidate& candidate, Index scratch_limit);

  /// The candidate's own plan. Throws TW_UNSUPPORTED where it does not fit.
  Plan plan(const Problem& problem, const Candidate& candidate, Index scratch_limit);
  /// That plan with each child selected and replaced by its launches.
  Schedule schedule(const Problem& problem, const Candidate& candidate, Index scratch_limit);

  /// Drops remembered choices, after the store has changed.
  void forget();

 private:
  Target target(Index scratch_limit);
  std::optional<Selection> from_store(const Problem& problem, const Winner& winner, Source source,
                                      Index scratch_limit);
  Estimate favourite(const Problem& problem, Index scratch_limit);
  std::optional<Estimate> favourite_in_stock(const Problem& problem, Index scratch_limit);
  bool is_in_stock(const Problem& problem, const Candidate& candidate, Index scratch_limit);

  DeviceInfo device_;
  std::shared_ptr<Catalog> catalog_;
  const Stock* stock_;
  /// By scratch limit. Recursive families ask about the same children again and again.
  std::map<Index, std::unordered_map<Problem, Estimate, ProblemHash>> favourites_;
  std::map<Index, std::unordered_map<Problem, std::optional<Estimate>, ProblemHash>> stocked_favourites_;
};

}  // namespace tw
