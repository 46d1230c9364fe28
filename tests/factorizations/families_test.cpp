// Seeded problems for every family of Cholesky and LU, under the tuner's own check.
#include <random>
#include <set>

#include "measure/preload.hpp"
#include "measure/trial.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "problem/text.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

constexpr Set<Op> kFactorizations = {Op::potrf, Op::potrs, Op::posv, Op::getrf,
                                     Op::getrs, Op::getri, Op::gesv};

std::vector<const Family*> factorization_families() {
  std::vector<const Family*> families;
  for (const Family* family : all_families()) {
    if (kFactorizations.contains(family->domain().operations)) families.push_back(family);
  }
  return families;
}

Problem draw_problem(const Domain& domain, Type type, Index largest, std::mt19937& random) {
  const auto size = [&] {
    return static_cast<Index>(std::exp(std::uniform_real_distribution(0.0, std::log(largest + 1.0))(random)));
  };
  Problem p{.type = type,
            .trans_a = static_cast<Trans>(random() % 3),
            .uplo = static_cast<Uplo>(random() % 2),
            .m = size(),
            .n = size()};
  do {
    p.op = static_cast<Op>(random() % names<Op>().size());
  } while (!domain.operations.contains(p.op));
  if (random() % 2 == 0 && p.op == Op::getrf) p.m = p.n;
  p.batch = std::max(p.m, p.n) <= 64 && random() % 3 != 0 ? 32 + random() % 100 : 1 + random() % 6;
  p.indirect = random() % 4 == 0;
  p.wide_pivots = random() % 4 == 0;
  p = normalized(p);
  for (const Slot slot : {Slot::a, Slot::b}) {
    if (random() % 2 == 0) continue;
    const Index ld = p.layout(slot).ld + random() % 5;
    p.layout(slot) = {ld, ld * extent_of(p, slot).columns + static_cast<Index>(random() % 3), size_of(type)};
  }
  return normalized(p);
}

struct Draw {
  Problem problem;
  Candidate candidate;
};

/// Takes the types in turn, and of two problems that the family serves the larger, since small ones abound.
std::vector<Draw> draw_cases(const Family& family, const DeviceInfo& device, int count, Index largest) {
  const std::string words = environment("TILEWRIGHT_TEST_SEED").value_or("1") + std::string(family.name());
  std::seed_seq seed(words.begin(), words.end());
  std::mt19937 random(seed);
  const Target target{device, kDefaultScratchLimit, [](const Problem&) { return 1.0; }};
  std::vector<Draw> served;
  const std::size_t first_type = random() % 4;
  for (int attempt = 0; attempt < 1000 * count && std::ssize(served) < 2 * count; ++attempt) {
    const Type type =
        std::array{Type::f32, Type::c64, Type::f64, Type::c32}[(first_type + served.size() / 2) % 4];
    const Problem problem = draw_problem(family.domain(), type, largest, random);
    const std::vector<Parameters> settings = family.candidates(problem, target);
    if (!settings.empty()) served.push_back({problem, {&family, settings[random() % settings.size()]}});
  }
  std::vector<Draw> draws;
  for (std::size_t i = 0; i + 1 < served.size(); i += 2)
    draws.push_back(served[flops_of(served[i].problem) > flops_of(served[i + 1].problem) ? i : i + 1]);
  return draws;
}

class FactorFamilies : public testing::TestWithParam<std::tuple<const Family*, std::string>> {
 protected:
  void expect_right(int on_cpu, int on_gpu) {
    const auto& [family, kind] = GetParam();
    const std::string id = find_device(kind);
    if (id.empty()) GTEST_SKIP() << "this machine has no " << kind << " device";
    Handle handle(open_device(id), std::make_shared<Catalog>());
    const DeviceInfo& device = handle.device().info();
    const std::vector<Draw> draws =
        draw_cases(*family, device, device.is_cpu ? on_cpu : on_gpu, device.is_cpu ? 200 : 1500);
    if (draws.empty()) GTEST_SKIP() << "the family is for other devices";
    std::vector<Schedule> schedules;
    schedules.reserve(draws.size());
    for (const auto& [problem, candidate] : draws) schedules.push_back(handle.schedule(problem, candidate));
    preload(handle, schedules);
    for (std::size_t i = 0; i < draws.size(); ++i) {
      EXPECT_EQ(Trial(handle, draws[i].problem).check(contestant_of(handle.load(schedules[i]))), std::nullopt)
          << to_key(draws[i].problem) << " with " << draws[i].candidate.text();
    }
  }
};

TEST_P(FactorFamilies, SlowPassTheCheck) { expect_right(2, 4); }
TEST_P(FactorFamilies, ThoroughPassTheCheck) { expect_right(12, 16); }

INSTANTIATE_TEST_SUITE_P(, FactorFamilies,
                         testing::Combine(testing::ValuesIn(factorization_families()),
                                          testing::Values("opencl_cpu", "opencl_gpu", "cuda")),
                         [](const auto& test) {
                           return std::string(std::get<0>(test.param)->name()) + "_on_" +
                                  std::get<1>(test.param);
                         });

TEST(FactorPlans, EveryFamilyIsReachedOnHopper) {
  for (const Family* family : factorization_families())
    EXPECT_EQ(draw_cases(*family, described_device("sm_90a"), 4, 1500).size(), 4) << family->name();
}

TEST(FactorPlans, EveryProblemHasALaunchablePlanWithNoScratch) {
  std::mt19937 random(1);
  for (const char* architecture : {"sm_90a", "sm_80", "gfx90a"}) {
    const DeviceInfo device = described_device(architecture);
    Selector selector(device, std::make_shared<Catalog>());
    for (int round = 0; round < 24; ++round) {
      const Type type = std::array{Type::f32, Type::f64, Type::c32, Type::c64}[round % 4];
      Problem problem = draw_problem({kFactorizations}, type, 600, random);
      if (round % 6 == 0)
        problem = normalized({.op = Op::getrf, .type = type, .m = Index{3000} << round / 3, .n = 70});
      const Candidate candidate = selector.select(problem, 0).candidate;
      SCOPED_TRACE(describe(problem) + " " + candidate.text());
      const Schedule schedule = selector.schedule(problem, candidate, 0);
      EXPECT_EQ(schedule.scratch_bytes, 0);
      for (const Launch& launch : schedule.launches) {
        EXPECT_TRUE(launch.blocks > 0 && launch.blocks % launch.cluster == 0 && launch.cluster <= 8);
        EXPECT_LE(launch.threads, device.max_block_threads);
        EXPECT_LE(launch.shared_bytes, device.shared_bytes);
      }
    }
  }
}

TEST(FactorPlans, AnAbsurdOrderIsRefusedNotPlanned) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  for (const char* key : {"op=getrf m=20000000 n=20000000", "op=potrf n=200000000", "op=gesv m=20000000 n=1"})
    EXPECT_THROW(selector.select(from_key(key), kDefaultScratchLimit), Error) << key;
}

TEST(FactorPlans, EachSizeGetsItsFamilyOnHopper) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  for (const auto& [key, family] :
       std::map<std::string, std::string>{{"op=potrf n=4 batch=90000", "potrf_thread"},
                                          {"op=potrf type=f64 n=23 batch=9000", "potrf_warp"},
                                          {"op=potrf type=c32 n=700", "potrf_tiles"},
                                          {"op=getrf m=4 n=4 batch=90000", "getrf_thread"},
                                          {"op=getrf type=f64 m=23 n=23 batch=9000", "getrf_warp"},
                                          {"op=getrf m=3000 n=700", "getrf_registers"},
                                          {"op=getri n=45 batch=9000", "getrs_small"}}) {
    EXPECT_EQ(selector.select(from_key(key), kDefaultScratchLimit).candidate.family->name(), family) << key;
  }
}

TEST(FactorPlans, ChangingOrdersReuseABoundedSetOfKernels) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  std::set<KernelSource> kernels;
  for (Index order = 1; order <= 700; order += 9) {
    for (const Op op : {Op::potrf, Op::getrf}) {
      const Problem problem = normalized({.op = op, .type = Type::f64, .m = order, .n = order});
      const Candidate candidate = selector.select(problem, kDefaultScratchLimit).candidate;
      for (const Launch& launch : selector.schedule(problem, candidate, kDefaultScratchLimit).launches)
        kernels.insert(launch.kernel);
    }
  }
  EXPECT_LT(kernels.size(), 30);
}

}  // namespace
}  // namespace tw::test
