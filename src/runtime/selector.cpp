#include "runtime/selector.hpp"

#include <algorithm>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/gram.hpp"

namespace tw {
namespace {

/// A neighbour's winner is measured evidence, so it may look this much worse than the model's favourite.
constexpr double kNeighbourAllowance = 1.1;
constexpr std::size_t kMostRemembered = 1 << 15;
/// A child's limit depends on its parent's scratch, so changing sizes keep bringing new ones.
constexpr std::size_t kMostLimits = 256;

/// The memo's entries for one scratch limit. A full memo starts afresh.
auto& room_in(auto& memo, Index scratch_limit) {
  std::size_t entries = 0;
  for (const auto& [limit, known] : memo) entries += known.size();
  if (memo.size() > kMostLimits || entries > kMostRemembered) memo.clear();
  return memo[scratch_limit];
}

[[noreturn]] void fail_for_want_of_candidates(const Problem& problem, const Target& target) {
  constexpr Index kEndless = Index{1} << 60;
  const Target roomy{target.device, kEndless, target.estimate_child};
  const auto serves = [&](const Family* family) { return !family->candidates(problem, roomy).empty(); };
  if (std::ranges::none_of(all_families(), serves)) {
    fail(TW_UNSUPPORTED, "there is no kernel for {} on {}: it is past a limit on size or layout",
         describe(problem), target.device.name);
  }
  if (const auto workspace = operation_of(problem.op).workspace) {
    fail(TW_OUT_OF_MEMORY, "{} needs up to {} MiB of scratch, but can have only {} MiB", describe(problem),
         ceil_div(workspace(problem), kMiB), target.scratch_limit / kMiB);
  }
  fail(TW_UNSUPPORTED, "there is no kernel for {} on {} within {} bytes of scratch", describe(problem),
       target.device.name, target.scratch_limit);
}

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

Selector::Selector(DeviceInfo device, std::shared_ptr<Catalog> catalog, CompilerIdentity compiler)
    : device_(std::move(device)),
      catalog_(std::move(catalog)),
      stock_(catalog_->stock(device_)),
      failed_(catalog_, std::move(compiler)) {}

Target Selector::target(Index scratch_limit) {
  return {device_, scratch_limit, [this, scratch_limit](const Problem& child) {
            return is_empty(child) ? 0 : favourite(child, scratch_limit).us;
          }};
}

std::vector<Estimate> Selector::rank(const Problem& problem, Index scratch_limit) {
  std::vector<Estimate> ranking = estimate_all(problem, scratch_limit);
  if (failed_.empty()) return ranking;
  std::erase_if(ranking,
                [&](const Estimate& one) { return !is_usable(problem, one.candidate, scratch_limit); });
  if (ranking.empty()) fail_for_want_of_kernels(problem);
  return ranking;
}

std::vector<Estimate> Selector::estimate_all(const Problem& problem, Index scratch_limit) {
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
  if (ranking.empty()) fail_for_want_of_candidates(problem, where);
  std::ranges::stable_sort(ranking, {}, &Estimate::us);
  return ranking;
}

Estimate Selector::favourite(const Problem& problem, Index scratch_limit) {
  const auto& known = favourites_[scratch_limit];
  if (const auto found = known.find(problem); found != known.end()) return found->second;
  Estimate best = estimate_all(problem, scratch_limit).front();
  return room_in(favourites_, scratch_limit)[problem] = std::move(best);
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
  if (!us || !is_usable(problem, candidate, scratch_limit)) return std::nullopt;
  return Selection{candidate, source, *us, winner};
}

bool Selector::is_usable(const Problem& problem, const Candidate& candidate, Index scratch_limit) {
  if (may_choose_any()) return true;
  const std::string text = candidate.text();
  const std::map<std::string, bool>& known = room_in(usable_, scratch_limit)[problem];
  if (const auto found = known.find(text); found != known.end()) return found->second;
  const bool usable = has_usable_kernels(problem, candidate, scratch_limit);
  return usable_[scratch_limit][problem][text] = usable;
}

bool Selector::has_usable_kernels(const Problem& problem, const Candidate& candidate, Index scratch_limit) {
  const Plan own = candidate.family->plan(problem, target(scratch_limit), candidate.parameters);
  const KernelSet kernels = kernels_of(own);
  const auto is_stocked = [&](const KernelSource& kernel) {
    return stock_ == nullptr || stock_->binaries.contains(Stock::name_of(kernel));
  };
  if (!std::ranges::all_of(kernels, is_stocked) || failed_.culprit(kernels)) return false;
  const std::vector<Problem> children = children_of(own);
  const auto is_served = [&](const Problem& child) {
    return try_select(child, scratch_limit - own.scratch_bytes).has_value();
  };
  if (!std::ranges::all_of(children, is_served)) return false;
  // A hang or a crash is on record for a whole schedule, since nobody knows which kernel it was.
  return children.empty() || failed_.empty() ||
         !failed_.culprit(kernels_of(schedule(problem, candidate, scratch_limit)));
}

std::optional<Estimate> Selector::first_usable(const Problem& problem, std::span<const Estimate> ranking,
                                               Index scratch_limit, std::size_t failures_in_family) {
  std::map<const Family*, std::set<std::string>> culprits;
  for (const Estimate& one : ranking) {
    std::set<std::string>& in_family = culprits[one.candidate.family];
    if (in_family.size() >= failures_in_family) continue;
    if (is_usable(problem, one.candidate, scratch_limit)) return one;
    if (failed_.empty()) continue;
    if (const auto culprit = failed_.culprit(kernels_of(plan(problem, one.candidate, scratch_limit))))
      in_family.insert(*culprit);
  }
  return std::nullopt;
}

std::optional<Estimate> Selector::usable_favourite(const Problem& problem, Index scratch_limit) {
  if (may_choose_any()) return favourite(problem, scratch_limit);
  const auto& known = usable_favourites_[scratch_limit];
  if (const auto found = known.find(problem); found != known.end()) return found->second;
  std::vector<Estimate> ranking = estimate_all(problem, scratch_limit);
  for (const std::string& text : stock_ != nullptr ? stock_->general : std::vector<std::string>()) {
    const Candidate general = Candidate::parse(text);
    if (const std::optional<double> us = estimate(problem, general, scratch_limit))
      ranking.push_back({general, *us});
  }
  std::ranges::stable_sort(ranking, {}, &Estimate::us);
  // What breaks one kernel of a family is likely to break hundreds, each of which takes seconds to compile.
  constexpr std::size_t kFailuresBeforeOtherFamilies = 2;
  constexpr std::size_t kFailuresBeforeGivingUp = 6;
  std::optional<Estimate> best = first_usable(problem, ranking, scratch_limit, kFailuresBeforeOtherFamilies);
  if (!best) best = first_usable(problem, ranking, scratch_limit, kFailuresBeforeGivingUp);
  return room_in(usable_favourites_, scratch_limit)[problem] = best;
}

void Selector::fail_for_want_of_kernels(const Problem& problem) {
  if (failed_.empty())
    fail(TW_UNSUPPORTED, "this library was built without kernels for {}", describe(problem));
  fail(TW_COMPILE_FAILED,
       "no kernel is left for {}: as they are compiled for {}, they have failed their checks",
       describe(problem), device_.name);
}

Selection Selector::select(const Problem& problem, Index scratch_limit) {
  if (std::optional<Selection> selection = try_select(problem, scratch_limit)) return std::move(*selection);
  fail_for_want_of_kernels(problem);
}

std::optional<Selection> Selector::try_select(const Problem& problem, Index scratch_limit) {
  if (const std::optional<Winner> winner = catalog_->winner(device_, problem)) {
    if (auto tuned = from_store(problem, *winner, Source::tuned, scratch_limit)) return *tuned;
  }
  // The drop-ins take a call only on the kernel that has won, so the cost model may not overrule this one.
  if (const auto winner = problem.gram ? catalog_->winner(device_, without_gram(problem)) : std::nullopt) {
    if (auto twin = from_store(problem, *winner, Source::nearby, scratch_limit)) return *twin;
  }
  Problem without_c = problem;
  without_c.reads_c = false;
  if (const auto winner = problem.reads_c ? catalog_->winner(device_, without_c) : std::nullopt) {
    if (auto twin = from_store(problem, *winner, Source::nearby, scratch_limit)) return *twin;
  }
  const std::optional<Estimate> best = usable_favourite(problem, scratch_limit);
  std::vector<Winner> neighbours = catalog_->neighbours(device_, problem);
  if (neighbours.empty() && problem.reads_c) neighbours = catalog_->neighbours(device_, without_c);
  for (const Winner& winner : neighbours) {
    const std::optional<Selection> nearby = from_store(problem, winner, Source::nearby, scratch_limit);
    if (nearby && (!best || nearby->estimated_us <= best->us * kNeighbourAllowance)) return *nearby;
  }
  if (const auto ordinary = problem.gram ? try_select(without_gram(problem), scratch_limit) : std::nullopt;
      ordinary && ordinary->winner) {
    if (auto nearby = from_store(problem, *ordinary->winner, Source::nearby, scratch_limit)) return *nearby;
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
  return expand(problem, candidate, scratch_limit).schedule;
}

Expansion Selector::expand(const Problem& problem, const Candidate& candidate, Index scratch_limit) {
  Plan own = plan(problem, candidate, scratch_limit);
  const Index child_limit = scratch_limit - own.scratch_bytes;
  Schedules children;
  std::vector<Subproblem> parts;
  for (const Problem& child : children_of(own)) {
    Expansion expansion = expand(child, select(child, child_limit).candidate, child_limit);
    children.emplace(child, std::move(expansion.schedule));
    std::ranges::move(expansion.parts, std::back_inserter(parts));
  }
  parts.push_back({problem, candidate, scratch_limit, kernels_of(own)});
  return {flatten(std::move(own), problem.batch, children), std::move(parts)};
}

void Selector::reject(const KernelSource& kernel) {
  failed_.add(kernel);
  usable_favourites_.clear();
  usable_.clear();
}

void Selector::forget() {
  favourites_.clear();
  usable_favourites_.clear();
  usable_.clear();
  failed_.reread();
}

}  // namespace tw
