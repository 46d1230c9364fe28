#include "common/tiling.hpp"
#include "common/wins.hpp"
#include "opencl/described.hpp"
#include "problem/columns.hpp"
#include "problem/gram.hpp"
#include "runtime/miniature.hpp"
#include "store/store.hpp"
#include "support/support.hpp"

// How Gram products are planned and routed, which needs no device.
namespace tw::test {
namespace {

Problem gram_of(const std::string& key) { return from_key(key + " gram=1"); }

TEST(GramPlans, TheCostModelHalvesOnlyProductsThatRepayIt) {
  for (const DeviceInfo& device : {described_device("sm_90a"), described_device("sm_80"), avx2()}) {
    Selector selector(device, std::make_shared<Catalog>());
    const auto family = [&](const char* key) {
      return selector.select(gram_of(key), kDefaultScratchLimit).candidate.family->name();
    };
    EXPECT_EQ(family("type=bf16 trans_b=T m=6000 n=6000 k=6000"),
              device.can(Capability::wgmma) ? "hopper_gram" : "gram")
        << device.name;
    EXPECT_EQ(family("type=f64 trans_a=T m=3000 n=3000 k=3000 beta=1"), "gram") << device.name;
    EXPECT_NE(family("trans_b=T m=20 n=20 k=3"), "gram") << device.name;
  }
}

TEST(GramPlans, NeedScratchOnlyToReadCAndKeepWithinIt) {
  Selector selector(described_device("sm_80"), std::make_shared<Catalog>());
  const Candidate gram = Candidate::parse("gram");
  EXPECT_TRUE(selector.estimate(gram_of("type=c64 trans_a=C m=9000 n=9000 k=500"), gram, 0));
  const Problem reading = gram_of("type=c64 trans_a=C m=9000 n=9000 k=500 beta=1");
  EXPECT_FALSE(selector.estimate(reading, gram, 0));
  EXPECT_LE(selector.schedule(reading, gram, kDefaultScratchLimit).scratch_bytes, kDefaultScratchLimit);
}

TEST(GramPlans, HoppersKernelTakesATriangleInItsLargestTiles) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  const Problem problem = from_key("op=gemmt type=bf16 trans_a=T n=3100 k=4096");
  const std::vector<Estimate> ranking = selector.rank(problem, kDefaultScratchLimit);
  EXPECT_EQ(ranking.front().candidate.family->name(), "hopper");
  EXPECT_TRUE(std::ranges::any_of(ranking, [](const Estimate& one) {
    return one.candidate.text().starts_with("hopper:tile_m=256,tile_n=128,swap=1");
  }));
  EXPECT_TRUE(selector.estimate(problem, Candidate::parse("hopper:tile_m=240"), kDefaultScratchLimit));
}

TEST(GramPlans, SlowHaveSmallTestsAtFirstUse) {
  for (const DeviceInfo& device : {described_device("sm_90a"), avx512()}) {
    Selector selector(device, std::make_shared<Catalog>());
    for (const char* key :
         {"type=bf16 trans_b=T m=4096 n=4096 k=8192", "type=f64 trans_a=T m=3001 n=3001 k=999",
          "type=f16 trans_a=T m=2048 n=2048 k=4096 batch=6 beta=1"}) {
      const Problem problem = gram_of(key);
      const Candidate candidate = selector.select(problem, kDefaultScratchLimit).candidate;
      const std::vector<Subproblem> parts = selector.expand(problem, candidate, kDefaultScratchLimit).parts;
      const std::vector<Miniature> all =
          miniatures_of(device, parts, parts.back(), parts.back().kernels, MiniatureSize::usual);
      EXPECT_TRUE(all.front().problem.gram);
      for (const Miniature& one : all) EXPECT_LT(bytes_of(one.problem), 32 * kMiB) << key << candidate.text();
    }
  }
}

// A symmetric result would hide a kernel that transposes it.
TEST(GramPlans, AnOrdinaryKernelIsAlsoTestedWithABOfItsOwn) {
  const std::vector<Subproblem> parts =
      Selector(avx2(), std::make_shared<Catalog>())
          .expand(gram_of("trans_b=T m=900 n=900 k=900"), Candidate::parse("tiled"), kDefaultScratchLimit)
          .parts;
  std::set<bool> forms;
  for (const Miniature& one : miniatures_of(avx2(), parts, parts[0], parts[0].kernels, MiniatureSize::usual))
    forms.insert(one.problem.gram);
  EXPECT_EQ(forms.size(), 2);
}

TEST(GramPlans, WinsOfTheOrdinaryProductCarryOver) {
  const DeviceInfo device = described_device("sm_90a");
  const Problem problem = gram_of("type=bf16 trans_b=T m=8192 n=8192 k=8192");
  const Problem neighbour = gram_of("type=bf16 trans_b=T m=8192 n=8192 k=8000");
  const TemporaryFolder folder;
  Store store(folder.path() / "store.db");
  const auto kernel_that_is_taken = [&](const Problem& call) -> std::string {
    const dropin::Wins wins(device.kind(), store.winners());
    const Selection selection =
        Selector(device, open_catalog(store.path())).select(call, kDefaultScratchLimit);
    const bool is_taken = wins.judge(call).verdict == dropin::Verdict::taken && selection.winner &&
                          wins.speaks_for(*selection.winner, call);
    return is_taken ? selection.candidate.text() : "";
  };
  const std::string ordinary = Selector(device, std::make_shared<Catalog>())
                                   .select(without_gram(problem), kDefaultScratchLimit)
                                   .candidate.text();
  store.set_winner({device.kind(), to_key(without_gram(problem)), ordinary, "", 100, 100, 200});
  EXPECT_EQ(kernel_that_is_taken(problem), ordinary);
  EXPECT_EQ(kernel_that_is_taken(neighbour), ordinary);

  store.set_winner({device.kind(), to_key(problem), "gram:halvings=2,squares=1", "", 60, 60, 200});
  EXPECT_EQ(kernel_that_is_taken(problem), "gram:halvings=2,squares=1");
  EXPECT_EQ(kernel_that_is_taken(without_gram(problem)), ordinary);
}

TEST(GramPlans, AHostCallHasGramProductsOnItsDiagonal) {
  const auto pieces =
      dropin::device_problems(gram_of("type=f64 trans_b=T m=8192 n=8192 k=6144"), described_device("sm_90a"));
  const std::string tile = "type=f64 trans_b=T m=2048 n=2048 k=2048";
  EXPECT_EQ(pieces.at(from_key(tile)), 12);
  EXPECT_EQ(pieces.at(from_key(tile + " beta=1")), 12 * 2);
  EXPECT_EQ(pieces.at(gram_of(tile)), 4);
  EXPECT_EQ(pieces.at(gram_of(tile + " beta=1")), 4 * 2);
}

}  // namespace
}  // namespace tw::test
