// Planning alone, so it needs no device.
#include "runtime/miniature.hpp"

#include "opencl/described.hpp"
#include "problem/columns.hpp"
#include "samples.hpp"
#include "shapes/shapes.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

/// Plans the tests of a candidate of every family for each problem. Returns the families that it met.
std::set<const Family*> expect_small_tests(const std::vector<Problem>& problems, std::mt19937* random) {
  constexpr double kMostBytes = 32 * kMiB;
  std::set<const Family*> families;
  for (const DeviceInfo& device : {described_device("sm_90a"), described_device("sm_80"), avx2(), avx512(),
                                   nvidia_through_opencl("sm_90a")}) {
    Selector selector(device, std::make_shared<Catalog>());
    for (const Problem& problem : problems) {
      const Index scratch_limit = ScratchCap().of(problem);
      for (const Candidate& candidate : one_of_each_family(selector.rank(problem, scratch_limit), random)) {
        SCOPED_TRACE(describe(problem) + " on " + candidate.text() + " for " + device.name);
        const auto [schedule, parts] = selector.expand(problem, candidate, scratch_limit);
        const KernelSet real = kernels_of(schedule);
        KernelSet tested;
        for (const Subproblem& part : parts) {
          families.insert(part.candidate.family);
          if (std::ranges::includes(tested, part.kernels)) continue;
          for (const Miniature& one :
               miniatures_of(device, parts, part, part.kernels, MiniatureSize::usual)) {
            EXPECT_LT(bytes_of(one.problem) + one.schedule.scratch_bytes, kMostBytes)
                << describe(one.problem);
            tested.merge(kernels_of(one.schedule));
          }
        }
        EXPECT_TRUE(tested == real);
      }
    }
  }
  return families;
}

std::vector<Problem> random_problems(std::mt19937& random, std::size_t count) {
  std::vector<Problem> problems(count);
  std::ranges::generate(problems, [&] { return random_problem(random, 10'000); });
  return problems;
}

TEST(Miniatures, AreSmallAndHaveTheKernelsOfRandomCalls) {
  std::mt19937 random(1);
  EXPECT_FALSE(expect_small_tests(random_problems(random, 12), &random).empty());
  EXPECT_FALSE(expect_small_tests(tiny_batches(), nullptr).empty());
}

TEST(Miniatures, ThoroughReachEveryKernelOfEveryFamily) {
  std::mt19937 random(2);
  std::set<const Family*> families = expect_small_tests(random_problems(random, 300), &random);
  std::vector<Problem> problems = tiny_batches();
  for (const char* key :
       {"type=bf16 trans_b=T m=4096 n=4096 k=4096 gram=1", "op=gemmt type=f16 uplo=U n=3000 k=3000",
        "type=bf16 m=4096 n=4096 k=256 beta=1", "m=5000 n=5000 k=5000 math=split", "op=trsv n=5000"})
    problems.push_back(from_key(key));
  for (const auto& file : std::filesystem::directory_iterator(TILEWRIGHT_SOURCE_DIR "/benchmarks/shapes")) {
    for (const Shape& shape : read_shapes({file.path()}, [](const std::string&) {}))
      problems.push_back(shape.problem);
  }
  families.merge(expect_small_tests(problems, nullptr));
  for (const Family* family : all_families()) EXPECT_TRUE(families.contains(family)) << family->name();
}

std::vector<Miniature> miniatures_for(const DeviceInfo& device, const std::string& key,
                                      const std::string& kernel) {
  const std::vector<Subproblem> parts =
      Selector(device, std::make_shared<Catalog>())
          .expand(from_key(key), Candidate::parse(kernel), kDefaultScratchLimit)
          .parts;
  return miniatures_of(device, parts, parts.back(), parts.back().kernels, MiniatureSize::usual);
}

TEST(Miniatures, OfATallLuKeepOnlyItsLastSteps) {
  const DeviceInfo device = described_device("sm_90a");
  const Candidate candidate = Candidate::parse("getrf_registers:width=32,threads=256,rows=1,outer=256");
  const std::vector<Subproblem> parts =
      Selector(device, std::make_shared<Catalog>())
          .expand(from_key("op=getrf type=c64 m=3888 n=3232"), candidate, kDefaultScratchLimit)
          .parts;
  for (const Miniature& one :
       miniatures_of(device, parts, parts.back(), parts.back().kernels, MiniatureSize::usual))
    EXPECT_LT(bytes_of(one.problem), 32 * kMiB) << describe(one.problem);
}

TEST(Miniatures, HaveRaggedEdgesAndAKTailWhateverTheRealSizes) {
  for (const char* key : {"type=bf16 m=4096 n=4096 k=4096", "type=bf16 m=16 n=16 k=16"}) {
    const std::vector<Miniature> all = miniatures_for(described_device("sm_80"), key, "mma:tile_k=32");
    const Problem& first = all.front().problem;
    for (const Index size : {first.m, first.n, first.k}) EXPECT_TRUE(size > 128 && size % 2 == 1) << size;
    EXPECT_NE(all.at(1).problem.reads_c, first.reads_c);
  }
}

TEST(Miniatures, CoverTheOptionsThatAKernelTakesAtRunTime) {
  std::set<std::tuple<Op, Side, Uplo, Trans, Diag>> options;
  for (const auto& [p, schedule] : miniatures_for(avx2(), "op=trsm m=100 n=500", "triangle_vector"))
    options.emplace(p.op, p.side, p.uplo, p.trans_a, p.diag);
  EXPECT_EQ(options.size(), 16 + 16 + 4);  // TRSM, TRMM and TRTRI
}

}  // namespace
}  // namespace tw::test
