#include <cmath>
#include <set>

#include "problem/text.hpp"
#include "properties/harness/properties.hpp"
#include "runtime/selector.hpp"

namespace tw::test {
namespace {

Random seeded_for(const Sweep& sweep) {
  const std::string words = environment("TILEWRIGHT_TEST_SEED").value_or("1") +
                            std::string(sweep.family != nullptr ? sweep.family->name() : "");
  std::seed_seq seed(words.begin(), words.end());
  return Random(seed);
}

class Drawer {
 public:
  Drawer(const DeviceInfo& device, const Sweep& sweep)
      : device_(device),
        sweep_(sweep),
        random_(seeded_for(sweep)),
        selector_(device, std::make_shared<Catalog>()) {}

  /// Adds the cases of one more kind, if one can be found.
  bool add_kind() {
    constexpr int kTries = 3000;
    for (int attempt = 0; attempt < kTries; ++attempt) {
      Case kind = draw_kind(random_);
      const Problem& p = kind.named;
      if (sweep_.gram && (p.op != Op::gemm || (p.trans_a == Trans::n) == (p.trans_b == Trans::n))) continue;
      kind.named.gram = sweep_.gram;
      if ((sweep_.wanted && !sweep_.wanted(p)) || (is_double(p.type) && device_.f64_rate == 0)) continue;
      // Operations and types that have not had a turn come first.
      if (attempt < kTries / 10 && (ops_.contains(p.op) && p.op != Op::gemm)) continue;
      if (attempt < kTries / 5 && pairs_.contains({p.op, p.type})) continue;
      const auto outline = static_cast<Outline>(random_() % kOutlines);
      const Case first = draw_case(kind, outline, device_, random_);
      std::optional<Candidate> forced;
      if (sweep_.family != nullptr && !(forced = any_candidate(first))) continue;
      new_kernels_left_ = std::numeric_limits<int>::max();
      if (!add(first, forced)) continue;
      ops_.insert(p.op);
      pairs_.insert({p.op, p.type});
      add_more(first, outline, forced);
      return true;
    }
    return false;
  }

  std::vector<Experiment> experiments;

 private:
  /// Whether a call reaches the kernel that is chosen for its problem.
  static bool multiplies(const Case& c) {
    return !is_empty(c.named) && (c.alpha.on_device || c.alpha.value != 0.0);
  }

  std::optional<Candidate> any_candidate(const Case& c) {
    if (!multiplies(c)) return std::nullopt;
    const Target target{device_, kDefaultScratchLimit, [](const Problem&) { return 1.0; }};
    const std::vector<Parameters> all = sweep_.family->candidates(c.problem(device_), target);
    if (all.empty()) return std::nullopt;
    return Candidate{sweep_.family, all[random_() % all.size()]};
  }

  /// Tries each outline in turn. Where the candidate will not have it, falls back on the first case's
  /// outline, and then on its very sizes, which some kernels are compiled for.
  void add_more(const Case& first, Outline first_outline, const std::optional<Candidate>& forced) {
    constexpr int kTriesOfEach = 5;
    new_kernels_left_ = device_.is_cpu ? 1 : 4;
    for (int i = 1; i < sweep_.cases_of_a_kind; ++i) {
      for (int attempt = 0; attempt < 3 * kTriesOfEach; ++attempt) {
        Outline outline = attempt < kTriesOfEach ? static_cast<Outline>(i % kOutlines) : first_outline;
        if (outline == Outline::many_tiles && i != static_cast<int>(outline)) outline = Outline::medium;
        const bool keeps_sizes = attempt >= 2 * kTriesOfEach && first_outline != Outline::many_tiles;
        if (add(keeps_sizes ? redraw(first, random_) : draw_case(first, outline, device_, random_), forced))
          break;
      }
    }
  }

  bool add(Case c, const std::optional<Candidate>& forced) {
    Problem problem = c.problem(device_);
    if (forced && (!multiplies(c) || !selector_.estimate(problem, *forced, kDefaultScratchLimit)))
      return false;
    Arguments unused;
    if (!is_empty(problem) && !multiplies(c)) drop_product(problem, unused);
    if (!is_empty(problem)) {
      const Candidate candidate =
          forced ? *forced : selector_.select(problem, kDefaultScratchLimit).candidate;
      const Schedule schedule = selector_.schedule(problem, candidate, kDefaultScratchLimit);
      std::set<KernelSource> fresh;
      for (const Launch& launch : schedule.launches) {
        if (!kernels_.contains(launch.kernel)) fresh.insert(launch.kernel);
      }
      if (std::ssize(fresh) > new_kernels_left_) return false;
      new_kernels_left_ -= static_cast<int>(fresh.size());
      kernels_.merge(fresh);
      if (random_() % 3 == 0) c.workspace_bytes = schedule.scratch_bytes;
    }
    experiments.push_back({std::move(c), forced});
    return true;
  }

  const DeviceInfo& device_;
  const Sweep& sweep_;
  Random random_;
  Selector selector_;
  std::set<Op> ops_;
  std::set<std::pair<Op, Type>> pairs_;
  std::set<KernelSource> kernels_;
  int new_kernels_left_ = 0;
};

}  // namespace

std::vector<Experiment> draw_experiments(const DeviceInfo& device, const Sweep& sweep) {
  const double scale = std::stod(environment("TILEWRIGHT_TEST_SCALE").value_or("1"));
  Drawer drawer(device, sweep);
  for (auto left = static_cast<int>(std::ceil(sweep.kinds * scale)); left > 0 && drawer.add_kind(); --left)
    continue;
  return std::move(drawer.experiments);
}

}  // namespace tw::test
