// Every family that runs on CUDA, under compute-sanitizer. The cases follow from a family's Domain alone.

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "measure/trial.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

struct SmallCase {
  Problem problem;
  Candidate candidate;
};

/// Small, since a sanitizer makes kernels a hundred times slower. Nothing where the options do not agree.
std::optional<Problem> draw_small_problem(const Domain& domain, std::mt19937& random) {
  constexpr double kMostFlops = 4e8;
  constexpr double kMostBytes = 16e6;
  const auto pick = [&]<class Value>(std::initializer_list<Value> values) {
    return values.begin()[random() % values.size()];
  };
  const auto member = [&]<class Enum>(Set<Enum> set) {
    for (;;) {
      if (const auto value = static_cast<Enum>(random() % 64); set.contains(value)) return value;
    }
  };
  const auto size = [&] { return pick({1, 3, 8, 13, 33, 48, 80, 131, 208, 272, 1040, 4099}); };
  Problem p{.op = member(domain.operations), .type = member(domain.types), .n = size()};
  const Operation& operation = operation_of(p.op);
  p.m = operation.has(Field::m) ? size() : p.n;
  if (operation.has(Field::k)) p.k = random() % 16 == 0 ? 0 : size();
  if (operation.has(Field::trans_a)) p.trans_a = pick({Trans::n, Trans::t, Trans::c});
  if (operation.has(Field::trans_b)) p.trans_b = pick({Trans::n, Trans::t});
  if (operation.has(Field::side)) p.side = pick({Side::left, Side::right});
  if (operation.has(Field::uplo)) p.uplo = pick({Uplo::lower, Uplo::upper});
  if (operation.has(Field::math)) p.math = pick({Math::full, Math::full, Math::split});
  if (operation.has(Field::epilogue)) p.bias = pick({false, false, true});
  p.reads_c = operation.beta != ScalarKind::absent && pick({false, true});
  if (operation.has(Field::gram) && random() % 8 == 0) {
    p.gram = true;
    p.m = p.n;
    p.trans_b = p.trans_a == Trans::n ? Trans::t : Trans::n;
  }
  p.batch = pick({1, 1, 3, 301});
  try {
    p = normalized(p);
  } catch (const Error&) {
    return std::nullopt;
  }
  return flops_of(p) <= kMostFlops && bytes_of(p) <= kMostBytes ? std::optional(p) : std::nullopt;
}

/// Each has a random one of the family's candidates. None where the family is for other devices.
std::vector<SmallCase> draw_small_cases(const Family& family, const DeviceInfo& device) {
  constexpr std::size_t kCases = 12;
  constexpr int kTries = 5000;
  std::mt19937 random(1);
  const Target target{device, kDefaultScratchLimit, [](const Problem&) { return 1.0; }};
  std::vector<SmallCase> cases;
  if (!device.capabilities().contains(family.domain().needs)) return cases;
  for (int attempt = 0; attempt < kTries && cases.size() < kCases; ++attempt) {
    const std::optional<Problem> problem = draw_small_problem(family.domain(), random);
    const auto settings = problem ? family.candidates(*problem, target) : std::vector<Parameters>();
    if (!settings.empty()) cases.push_back({*problem, {&family, settings[random() % settings.size()]}});
  }
  return cases;
}

void check_cases(const std::vector<SmallCase>& cases, const std::string& device, const std::string& store) {
  Handle handle(open_device(device), open_catalog(store));
  for (const auto& [problem, candidate] : cases) {
    fmt::print("{} with {}\n", to_key(problem), candidate.text());
    std::fflush(stdout);
    const Contestant contestant = contestant_of(handle.load(handle.schedule(problem, candidate)));
    EXPECT_EQ(Trial(handle, problem).check(contestant), std::nullopt);
  }
}

class Sanitized : public testing::TestWithParam<std::size_t> {};

// It starts this program again under each tool, to make the calls. The second finds the first one's kernels.
TEST_P(Sanitized, ThoroughFamilyHasNoFault) {
  constexpr const char* kSharedStore = "TILEWRIGHT_TEST_SANITIZED_STORE";
  const std::string id = find_device("cuda");
  if (id.empty()) GTEST_SKIP() << "this machine has no cuda device";
  const std::vector<SmallCase> cases = draw_small_cases(*all_families()[GetParam()], resolve_device(id).info);
  if (cases.empty()) GTEST_SKIP() << "the family is for other devices";
  if (const char* const store = std::getenv(kSharedStore)) return check_cases(cases, id, store);

  const TemporaryFolder folder;
  for (const char* tool : {"memcheck", "synccheck"}) {
    const Outcome outcome = run_this_test_again(
        {"compute-sanitizer", "--tool", tool, "--error-exitcode", "9", "--report-api-errors", "no"},
        {{kSharedStore, folder.path() / "store.db"}});
    EXPECT_EQ(outcome.status, 0) << tool << '\n' << outcome.out.substr(0, 4000) << outcome.err;
    EXPECT_NE(outcome.out.find("[       OK ]"), std::string::npos) << tool;
  }
}

INSTANTIATE_TEST_SUITE_P(, Sanitized, testing::Range<std::size_t>(0, all_families().size()),
                         [](const auto& test) { return std::string(all_families()[test.param]->name()); });

// A family that no small case reached would be skipped on a GPU, unnoticed.
TEST(SmallCases, ReachEveryFamilyThatHopperRuns) {
  const DeviceInfo hopper = described_device("sm_90a");
  for (const Family* family : all_families()) {
    const bool runs = hopper.capabilities().contains(family->domain().needs);
    EXPECT_EQ(draw_small_cases(*family, hopper).empty(), !runs) << family->name();
  }
}

}  // namespace
}  // namespace tw::test
