#include "runtime/selector.hpp"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "problem/columns.hpp"
#include "problem/error.hpp"

namespace tw {
namespace {

/// A neighbour's winner is measured evidence, so it may look this much worse than the model's favourite.
constexpr double kNeighbourAllowance = 1.1;
constexpr std::size_t kMostRemembered = 1 << 14;

}  // namespace

std::string_view name(Source source) {
  constexpr std::array<std::string_view, 3> kSources = {"tuned", "nearby", "model"};
  return kSources[static_cast<std::size_t>(source)];
}

std::string Selection::reason() const {
  if (!winner) return fmt::format("the cost model's choice, estimated at {:.1f} us", estimated_us);
  if (source == Source::tuned) return fmt::format("tuned, measured at {:.1f} us", winner->us);
  return fmt::format("tuned for {}, estimated here at {:.1f} us", describe(winner->problem), estimated_us);
}

Selector::Selector(DeviceInfo device, std::shared_ptr<Catalog> catalog)
    : device_(std::move(device)), catalog_(std::move(catalog)), stock_(catalog_->stock(device_)) {}

Target Selector::target(Index scratch_limit) {
  return {device_, scratch_limit, [this, scratch_limit](const Problem& child) {
            return is_empty(child) ? 0 : favourite(child, scratch_limit).us;
          }};
}

std::vector<Estimate> Selector::rank(const Problem& problem, Index scratch_limit) {
  if (is_double(problem.type) && device_.f64_rate == 0) {
    fail(TW_UNSUPPORTED, "type {} needs double precision, which {} does not have", name(problem.type),
         device_.name);
  }
  const Target where = target(scratch_limit);
  std::vector<Estimate> ranking;
  for (const Family* family : all_families()) {
    for (const Parameters& parameters : family->candidates(problem, where)) {
      ranking.push_back({{family, parameters}, family->estimate(problem, where, parameters)});
    }
  }
  if (ranking.empty())
    fail(TW_UNSUPPORTED, "there is no kernel for {} on {}", describe(problem), device_.name);
  std::ranges::stable_sort(ranking, {}, &Estimate::us);
  return ranking;
}

Estimate Selector::favourite(const Problem& problem, Index scratch_limit) {
  const auto& known = favourites_[scratch_limit];
  if (const auto found = known.find(problem); found != known.end()) return found->second;
  const Estimate best = rank(problem, scratch_limit).front();
  if (favourites_.size() + favourites_[scratch_limit].size() > kMostRemembered) forget();
  favourites_[scratch_limit].emplace(problem, best);
  return best;
}

std::optional<double> Selector::estimate(const Problem& problem, const Candidate& candidate,
                                         Index scratch_limit) {
  const Target where = target(scratch_limit);
  if (!candidate.family->accepts(problem, where, candidate.parameters)) return std::nullopt;
  return candidate.family->estimate(problem, where, candidate.parameters);
}

std::optional<Selection> Selector::from_store(const Problem& problem, const Winner& winner, Source source,
                                              Index scratch_limit) {
  Candidate candidate;
  try {
    candidate = Candidate::parse(winner.candidate);
  } catch (const Error&) {
    return std::nullopt;  // from a release with other families
  }
  const std::optional<double> us = estimate(problem, candidate, scratch_limit);
  if (!us || (stock_ != nullptr && !is_in_stock(problem, candidate, scratch_limit))) return std::nullopt;
  return Selection{candidate, source, *us, winner};
}

bool Selector::is_in_stock(const Problem& problem, const Candidate& candidate, Index scratch_limit) {
  const Plan own = candidate.family->plan(problem, target(scratch_limit), candidate.parameters);
  std::unordered_set<Problem, ProblemHash> children;
  return std::ranges::all_of(own.steps, [&](const Step& step) {
    if (const auto* launch = std::get_if<Launch>(&step))
      return stock_->binaries.contains(Stock::name_of(launch->kernel));
    const Problem& child = std::get<Child>(step).problem;
    return !children.insert(child).second || try_select(child, scratch_limit - own.scratch_bytes).has_value();
  });
}

std::optional<Estimate> Selector::favourite_in_stock(const Problem& problem, Index scratch_limit) {
  const auto& known = stocked_favourites_[scratch_limit];
  if (const auto found = known.find(problem); found != known.end()) return found->second;
  std::vector<Estimate> ranking = rank(problem, scratch_limit);
  for (const std::string& text : stock_->general) {
    const Candidate general = Candidate::parse(text);
    if (const std::optional<double> us = estimate(problem, general, scratch_limit))
      ranking.push_back({general, *us});
  }
  std::ranges::stable_sort(ranking, {}, &Estimate::us);
  const auto stocked = std::ranges::find_if(
      ranking, [&](const Estimate& one) { return is_in_stock(problem, one.candidate, scratch_limit); });
  if (stocked_favourites_.size() + stocked_favourites_[scratch_limit].size() > kMostRemembered) forget();
  return stocked_favourites_[scratch_limit][problem] =
             stocked == ranking.end() ? std::nullopt : std::optional(*stocked);
}

Selection Selector::select(const Problem& problem, Index scratch_limit) {
  if (std::optional<Selection> selection = try_select(problem, scratch_limit)) return std::move(*selection);
  fail(TW_UNSUPPORTED, "this library was built without kernels for {}", describe(problem));
}

std::optional<Selection> Selector::try_select(const Problem& problem, Index scratch_limit) {
  if (const std::optional<Winner> winner = catalog_->winner(device_, problem)) {
    if (auto tuned = from_store(problem, *winner, Source::tuned, scratch_limit)) return *tuned;
  }
  Problem without_c = problem;
  without_c.reads_c = false;
  if (const auto winner = problem.reads_c ? catalog_->winner(device_, without_c) : std::nullopt) {
    if (auto twin = from_store(problem, *winner, Source::nearby, scratch_limit)) return *twin;
  }
  const std::optional<Estimate> best =
      stock_ != nullptr ? favourite_in_stock(problem, scratch_limit) : favourite(problem, scratch_limit);
  std::vector<Winner> neighbours = catalog_->neighbours(device_, problem);
  if (neighbours.empty() && problem.reads_c) neighbours = catalog_->neighbours(device_, without_c);
  for (const Winner& winner : neighbours) {
    const std::optional<Selection> nearby = from_store(problem, winner, Source::nearby, scratch_limit);
    if (nearby && (!best || nearby->estimated_us <= best->us * kNeighbourAllowance)) return *nearby;
  }
  if (!best) return std::nullopt;
  return Selection{best->candidate, Source::model, best->us};
}

Plan Selector::plan(const Problem& problem, const Candidate& candidate, Index scratch_limit) {
  const Target where = target(scratch_limit);
  if (!candidate.family->accepts(problem, where, candidate.parameters)) {
    fail(TW_UNSUPPORTED, "{} does not fit {} on {}", candidate.text(), describe(problem), device_.name);
  }
  return candidate.family->plan(problem, where, candidate.parameters);
}

Schedule Selector::schedule(const Problem& problem, const Candidate& candidate, Index scratch_limit) {
  Plan own = plan(problem, candidate, scratch_limit);
  const Index child_limit = scratch_limit - own.scratch_bytes;
  Schedule whole{.scratch_bytes = own.scratch_bytes, .batch = problem.batch};
  std::unordered_map<Problem, Schedule, ProblemHash> children;
  for (Step& step : own.steps) {
    if (auto* launch = std::get_if<Launch>(&step)) {
      whole.launches.push_back(std::move(*launch));
      continue;
    }
    const Child& child = std::get<Child>(step);
    const auto [entry, is_new] = children.try_emplace(child.problem);
    if (is_new)
      entry->second = schedule(child.problem, select(child.problem, child_limit).candidate, child_limit);
    whole.scratch_bytes = std::max(whole.scratch_bytes, own.scratch_bytes + entry->second.scratch_bytes);
    for (const Launch& launch : entry->second.launches) {
      rebase(whole.launches.emplace_back(launch), child, own.scratch_bytes);
    }
  }
  return whole;
}

void Selector::forget() {
  favourites_.clear();
  stocked_favourites_.clear();
}

}  // namespace tw
