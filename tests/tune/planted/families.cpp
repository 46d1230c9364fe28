// Replaces `src/ops/families.cpp`. The variable PLANTED has a letter for each candidate, which the cost
// model likes in that order. All run the tiled kernel, and serve GEMM NT:
//
//     f  fast    s  slow    S  very slow
//     w  fast, and wrong in the edge tiles    h  hangs    c  crashes
//
// PLANTED_SOURCE changes the kernel's source.
#include "plan/family.hpp"
#include "problem/text.hpp"

namespace tw {

const Family* scale_family();
const Family* tiled_family();

namespace {

constexpr Index kTile = 32;

std::string letters() { return environment("PLANTED").value_or("f"); }

Launch tiled_launch(const Problem& problem, const Target& target) {
  const Problem small = normalized({.trans_b = Trans::t, .m = kTile, .n = kTile, .k = 1});
  const Parameters parameters = tiled_family()->candidates(small, target).front();
  Launch launch = std::get<Launch>(tiled_family()->plan(problem, target, parameters).steps.front());
  if (const auto source = environment("PLANTED_SOURCE")) launch.kernel.define("PLANTED_SOURCE", *source);
  return launch;
}

/// Multiplies the first elements of A and B `depth` times, into `output`.
Launch busy_launch(Index depth, View output, const Target& target) {
  Problem problem = normalized({.trans_b = Trans::t, .m = 1, .n = 1, .k = depth});
  problem.a.ld = problem.b.ld = 0;
  Launch launch = tiled_launch(problem, target);
  for (Argument& argument : launch.arguments) {
    auto* matrix = std::get_if<MatrixArgument>(&argument);
    if (matrix != nullptr && (matrix->view.slot == Slot::c || matrix->view.slot == Slot::d))
      matrix->view = output;
  }
  return launch;
}

struct PlantedConfig {
  int id = 0;

  static constexpr std::string_view kName = "planted";
  static constexpr Domain kDomain{.operations = {Op::gemm}, .types = kInputTypes};
  static constexpr auto parameters() {
    return std::array{Parameter<PlantedConfig>{"id", &PlantedConfig::id}};
  }
  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.k > 0 && p.trans_a == Trans::n && p.trans_b == Trans::t;
  }
  static std::vector<PlantedConfig> space(const Problem& /*p*/, const Target& /*target*/) {
    std::vector<PlantedConfig> configs(letters().size());
    for (int i = 0; i < std::ssize(configs); ++i) configs[i].id = i;
    return configs;
  }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return id < std::ssize(letters()); }
  double estimate(const Problem& /*p*/, const Target& /*target*/) const { return 1000 + id; }

  Plan plan(Problem p, const Target& target) const {
    const char letter = letters()[id];
    Plan plan;
    const View scratch = plan.reserve(kScratchAlignment);
    if (letter == 's') plan.steps.emplace_back(busy_launch(10'000, scratch, target));
    if (letter == 'S') plan.steps.emplace_back(busy_launch(40'000, scratch, target));
    if (letter == 'h') plan.steps.insert(plan.steps.end(), 100, busy_launch(Index{1} << 30, scratch, target));
    if (letter == 'c') plan.steps.emplace_back(busy_launch(1, {Slot::scratch, Index{1} << 60}, target));
    if (letter == 'w') p.m = round_down(p.m, kTile);
    plan.steps.emplace_back(tiled_launch(p, target));
    // A fault bars its kernel, so the sound candidates must have another.
    for (Step& step : plan.steps) {
      if (letter == 'w' || letter == 'h' || letter == 'c')
        std::get<Launch>(step).kernel.define("PLANTED_FAULT", letter);
    }
    return plan;
  }
};

}  // namespace

std::span<const Family* const> all_families() {
  static const Family* const kFamilies[] = {scale_family(), FamilyOf<PlantedConfig>::instance()};
  return kFamilies;
}

}  // namespace tw
