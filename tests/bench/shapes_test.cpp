#include "bench/helpers.hpp"
#include "bench/report.hpp"
#include "store/store.hpp"

namespace tw::test {
namespace {

class BenchShapes : public DeviceTest {
 protected:
  Outcome run(const std::string& command, const std::string& csv, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {command, folder_.write("shapes.csv", csv), "--device", device_id_, "--store",
                                 folder_.path() / "store.db", "--json", "-"});
    return run_tilewright(flags);
  }

  TemporaryFolder folder_;
};

constexpr const char* kOneShape = "m,n,k\n40,30,20\n";

TEST_P(BenchShapes, SlowReportsEachRowAndGoesOnPastOneThatIsTooLarge) {
  const std::string page = folder_.path() / "report.html";
  const Outcome outcome =
      run("bench", "group,m,n,k\nhuge,9000000,9000000,9\n</script>,40,30,20\n", {"--html", page});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json results = results_of(outcome);
  EXPECT_TRUE(results[0]["correct"].is_null());
  EXPECT_TRUE(mentions(results[0]["error"], "too large"));
  EXPECT_EQ(results[1]["correct"], true);
  EXPECT_EQ(results[1]["source"], "model");
  EXPECT_GT(results[1]["us"], 0);
  EXPECT_GT(results[1]["roofline_share"], 0);
  EXPECT_EQ(Json::parse(outcome.out)["device"], device_->info().name);
  EXPECT_TRUE(mentions(read_file(page), "\"group\":\"\\u003c/script>\""));
}

TEST_P(BenchShapes, ThoroughRunsForcedKernelsAndCandidates) {
  const std::string family = device_->info().is_cpu ? "cpu_packed" : "tiled";
  const Json best = results_of(run("bench", kOneShape, {"--kernel", family, "--candidates", "2"}));
  ASSERT_EQ(best.size(), 2U);
  EXPECT_LE(best[0]["estimated_us"], best[1]["estimated_us"]);
  const std::string second = best[1]["kernel"];
  EXPECT_TRUE(second.starts_with(family + ":"));
  const Json forced = results_of(run("bench", kOneShape, {"--kernel", second, "--analysis", "check"}));
  EXPECT_EQ(forced[0]["kernel"], second);
  EXPECT_EQ(forced[0]["correct"], true);
  EXPECT_TRUE(forced[0]["us"].is_null());
  EXPECT_EQ(run("bench", kOneShape, {"--kernel", "scale"}).status, 1);
}

TEST_P(BenchShapes, ExplainFollowsTheStoreUnlessUntuned) {
  const Json model = results_of(run("explain", kOneShape, {"-v"}))[0];
  EXPECT_EQ(model["source"], "model");
  EXPECT_FALSE(model["steps"].empty());
  const std::string other = model["runners_up"].at(0)["kernel"];
  Store(folder_.path() / "store.db")
      .set_winner({.device = device_->info().kind(),
                   .problem = to_key(from_key("m=40 n=30 k=20")),
                   .candidate = other,
                   .us = 1});
  const Json tuned = results_of(run("explain", kOneShape))[0];
  EXPECT_EQ(tuned["source"], "tuned");
  EXPECT_EQ(tuned["kernel"], other);
  EXPECT_EQ(results_of(run("explain", kOneShape, {"--untuned"}))[0]["kernel"], model["kernel"]);
}

TEST_P(BenchShapes, RefusesBadUsage) {
  for (const std::vector<std::string>& flags : std::vector<std::vector<std::string>>{{"--against", "mkl"},
                                                                                     {"--kernel", "none"},
                                                                                     {"--candidates", "0"},
                                                                                     {"--size", "M"},
                                                                                     {"--analysis", "all"}})
    EXPECT_EQ(run("bench", kOneShape, flags).status, 2) << flags[0];
}

TW_ON_EVERY_DEVICE(BenchShapes);

TEST(Speedups, AreGeometricMeansOfEachProblemsFastestKernel) {
  const auto result = [](const char* group, Index m, double us) {
    return BenchResult{.shape = {{.m = m}, group}, .timing = Timing{us}, .peers = {{"cblas", {8}}}};
  };
  const std::vector<BenchResult> results = {
      result("a", 1, 5), result("a", 1, 1), result("a", 2, 16), result("b", 3, 32), {}};
  const std::vector<Speedup> speedups = speedups_of(results);
  ASSERT_EQ(speedups.size(), 3U);
  EXPECT_DOUBLE_EQ(speedups[0].mean, 2);
  EXPECT_DOUBLE_EQ(speedups[0].least, 0.5);
  EXPECT_EQ(speedups[2].group, "all");
  EXPECT_NEAR(speedups[2].mean, 1, 1e-12);
}

}  // namespace
}  // namespace tw::test
