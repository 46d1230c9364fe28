#include "cli/forecast.hpp"

#include "cli/as_called.hpp"
#include "common/dropin.hpp"
#include "common/wins.hpp"
#include "problem/columns.hpp"
#include "runtime/handle.hpp"
#include "store/store.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

/// Ten calls, for which the tuner has measured 100 us for us.
class Forecasting : public testing::Test {
 protected:
  cli::Prospect prospect(std::optional<double> vendor_us, const dropin::TalliedProblem& seen) {
    const WinnerRecord winner{kDevice, to_key(problem_), "ours", "", 100, 100, vendor_us};
    store_.set_winner(winner);
    const std::vector<TuneResult> results = {{.shape = {problem_, "cuBLAS", 10}, .winner = winner}};
    const auto as_called = cli::time_as_called(results, {seen}, {.store = store_.path()});
    cli::Prospect made = cli::prospects_of(results, {}, {seen}, as_called).at(0);
    EXPECT_EQ(made.outcome == cli::Prospect::Outcome::taken, is_taken(problem_));
    return made;
  }

  cli::Prospect prospect(double vendor_us, double own_us, const std::string& own_device = kDevice) {
    return prospect(vendor_us,
                    {.problem = problem_, .device = dropin::tag_of(own_device), .device_us = own_us});
  }

  bool is_taken(const Problem& problem) const {
    return dropin::Wins(kDevice, store_.winners()).judge(problem).verdict == dropin::Verdict::taken;
  }

  static constexpr const char* kDevice = "cuda/Mock/108";
  Problem problem_ = from_key("op=gesvd m=64 n=64");
  TemporaryFolder folder_;
  Store store_{folder_.path() / "store.db"};
};

TEST_F(Forecasting, CountsTheProgramsOwnTimeWhereItHasOne) {
  EXPECT_EQ(prospect(300, 60, "cuda/Another/132").saved_us(), 2000);
  EXPECT_EQ(prospect(300, 700).saved_us(), 6000);
  EXPECT_EQ(prospect(300, 150).saved_us(), 500);
}

TEST_F(Forecasting, DropsAWinThatTheProgramsOwnCallsBeatUntilAnotherRecording) {
  const Problem neighbour = from_key("op=gesvd m=68 n=68");
  EXPECT_EQ(prospect(300, 60).outcome, cli::Prospect::Outcome::no_faster);
  EXPECT_FALSE(is_taken(neighbour));
  EXPECT_EQ(prospect(300, dropin::TalliedProblem{}).saved_us(), 2000);
  EXPECT_TRUE(is_taken(neighbour));
}

TEST_F(Forecasting, AProductsOwnTimeCanOnlyLessenItsWin) {
  problem_ = from_key("type=f16 m=4000 n=4000 k=4000");
  EXPECT_EQ(prospect(200, 150).saved_us(), 750);
  EXPECT_EQ(prospect(130, 200).saved_us(), 300);
  EXPECT_EQ(prospect(130, 101).outcome, cli::Prospect::Outcome::no_faster);
}

TEST_F(Forecasting, PromisesNothingWhereOnlyTheProgramsRoutineIsSlower) {
  EXPECT_EQ(prospect(90, 700).outcome, cli::Prospect::Outcome::other_routine);
}

TEST_F(Forecasting, AWinOnTrianglesHoldsWhileTheProgramHasThemAndFullMatricesTie) {
  problem_ = from_key("type=f64 m=4000 n=4000 k=4000");
  store_.set_winner({dropin::as_called(kDevice), to_key(problem_), "ours", "", 40, {}, 90});
  const dropin::TalliedProblem seen{.problem = problem_,
                                    .device = dropin::tag_of(kDevice),
                                    .calls = 10,
                                    .device_us = 85,
                                    .triangles = {.a = Uplo::lower, .calls = 8}};
  EXPECT_EQ(prospect(130, seen).saved_us(), 500);
  EXPECT_EQ(prospect(95, seen).saved_us(), 0);
  EXPECT_EQ(prospect(std::nullopt, seen).saved_us(), 0);  // as `--verify` leaves it
  EXPECT_EQ(prospect(99, seen).saved_us(), 500);
  EXPECT_FALSE(is_taken(from_key("type=f64 m=4032 n=4000 k=4000")));
  EXPECT_EQ(prospect(99, 98).saved_us(), 0);
}

TEST_F(Forecasting, TheRaceOnTrianglesWeighsThemByTheirShareOfTheCalls) {
  const std::string device = find_device("opencl_cpu");
  if (device.empty()) GTEST_SKIP() << "this machine has no OpenCL CPU";
  const std::string kind = resolve_device(device).info.kind();
  const std::string key = to_key(from_key("m=16 n=16 k=16"));
  const std::string candidate =
      Handle(open_device(device), std::make_shared<Catalog>()).select(from_key(key)).candidate.text();
  store_.set_winner({kind, key, candidate, "", 4e9, 4e9, 8e9});  // beside these, the race's times are nothing
  run_tilewright({"race-triangles", "--device", device, "--store", store_.path(), "LF0.75 " + key});
  const WinnerRecord record = store_.winners_under(dropin::as_called(kind)).at(0);
  EXPECT_NEAR(record.us, 1e9, 1e7);
  EXPECT_NEAR(record.vendor_us.value_or(0), 2e9, 1e7);
}

}  // namespace
}  // namespace tw::test
