#include "tune/shortlist.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>
#include <tuple>

#include "problem/text.hpp"

namespace tw {
namespace {

// Merits are in units of log time: a candidate with a bonus of 0.1 may look 10% slower and still come first.
constexpr double kNewFamilyBonus = 1.0;
constexpr double kNewValueBonus = 0.1;
constexpr double kMostValueBonus = 0.3;
constexpr double kCostOfDifference = 0.08;
/// Between near candidates, how far the model's ratio of times is believed.
constexpr double kTrustInModel = 0.5;

double log_time(double us) { return std::log(std::max(us, 1e-3)); }

std::vector<Estimate> without(std::vector<Estimate> ranking, const std::vector<Candidate>& taken) {
  std::erase_if(ranking,
                [&](const Estimate& e) { return std::ranges::find(taken, e.candidate) != taken.end(); });
  return ranking;
}

/// The families and parameter values that have had a turn.
class Coverage {
 public:
  void add(const Candidate& candidate) {
    families_.insert(candidate.family);
    for (std::size_t i = 0; i < candidate.parameters.size(); ++i)
      values_.emplace(candidate.family, i, candidate.parameters[i]);
  }

  double bonus(const Candidate& candidate) const {
    if (!families_.contains(candidate.family)) return kNewFamilyBonus;
    double sum = 0;
    for (std::size_t i = 0; i < candidate.parameters.size(); ++i)
      sum += values_.contains({candidate.family, i, candidate.parameters[i]}) ? 0 : kNewValueBonus;
    return std::min(sum, kMostValueBonus);
  }

 private:
  std::set<const Family*> families_;
  std::set<std::tuple<const Family*, std::size_t, int>> values_;
};

Index differences(const Candidate& one, const Candidate& other) {
  Index count = 0;
  for (std::size_t i = 0; i < one.parameters.size(); ++i) count += one.parameters[i] != other.parameters[i];
  return count;
}

/// The hint's values in place of the candidate's own, and how many of them its family has a parameter for.
std::pair<Candidate, Index> with_hint(Candidate candidate, std::string_view hint) {
  const std::vector<std::string_view> known = candidate.family->parameter_names();
  Index applied = 0;
  for (const auto& [parameter, digits] : split_assignments(hint, ',')) {
    const auto position = std::ranges::find(known, parameter);
    std::uint16_t value = 0;
    if (position == known.end() ||
        std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
      continue;
    }
    candidate.parameters[position - known.begin()] = value;
    ++applied;
  }
  return {candidate, applied};
}

}  // namespace

std::vector<Estimate> explore(const std::vector<Estimate>& ranking, const std::vector<Candidate>& taken,
                              Index count) {
  Coverage coverage;
  for (const Candidate& candidate : taken) coverage.add(candidate);
  std::vector<Estimate> open = without(ranking, taken);
  std::vector<Estimate> chosen;
  while (std::ssize(chosen) < count && !open.empty()) {
    const auto best = std::ranges::min_element(
        open, {}, [&](const Estimate& e) { return log_time(e.us) - coverage.bonus(e.candidate); });
    coverage.add(best->candidate);
    chosen.push_back(*best);
    open.erase(best);
  }
  return chosen;
}

std::vector<Estimate> refine(const std::vector<Estimate>& ranking, const std::vector<Candidate>& taken,
                             const std::vector<Sample>& samples, Index count) {
  std::vector<std::pair<double, Estimate>> prospects;
  for (const Estimate& open : without(ranking, taken)) {
    double prospect = std::numeric_limits<double>::max();  // a family with no sample comes last
    for (const auto& [near, measured_us] : samples) {
      if (near.candidate.family != open.candidate.family) continue;
      prospect =
          std::min(prospect, log_time(measured_us) + kTrustInModel * (log_time(open.us) - log_time(near.us)) +
                                 kCostOfDifference * differences(near.candidate, open.candidate));
    }
    prospects.emplace_back(prospect, open);
  }
  std::ranges::stable_sort(prospects, {}, &std::pair<double, Estimate>::first);
  std::vector<Estimate> chosen;
  for (Index i = 0; i < std::min(count, std::ssize(prospects)); ++i) chosen.push_back(prospects[i].second);
  return chosen;
}

std::vector<Candidate> follow_hint(const std::vector<Estimate>& ranking, std::string_view hint) {
  std::vector<Candidate> best;
  Index most_agreeing = -1;
  for (const Estimate& estimate : ranking) {
    const auto [hinted, applied] = with_hint(estimate.candidate, hint);
    const Index agreeing = applied - differences(hinted, estimate.candidate);
    if (applied == 0 || agreeing <= most_agreeing) continue;
    most_agreeing = agreeing;
    best = {hinted, estimate.candidate};
  }
  return best;
}

}  // namespace tw
