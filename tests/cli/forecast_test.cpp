#include "cli/forecast.hpp"

#include "common/dropin.hpp"
#include "common/wins.hpp"
#include "problem/columns.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

/// Ten calls of an SVD, for which the tuner has measured 100 us for us.
class Forecasting : public testing::Test {
 protected:
  cli::Prospect prospect(double vendor_us, double own_us, const std::string& own_device = kDevice) {
    const cli::DeviceTimes times = {
        {.problem = problem_, .device = dropin::tag_of(own_device), .device_us = own_us}};
    const WinnerRecord winner{kDevice, to_key(problem_), "gesvd_qr", "", 100, 100, vendor_us};
    store_.set_winner(winner);
    std::vector<TuneResult> results = {{.shape = {problem_, "cuSOLVER", 10}, .winner = winner}};
    cli::drop_wins_refuted_by(times, results, store_.path());
    return cli::prospects_of(results, {}, times, {}).at(0);
  }

  bool is_taken() const {
    return dropin::Wins(kDevice, store_.winners_under(kDevice)).judge(problem_).verdict ==
           dropin::Verdict::taken;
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
  EXPECT_TRUE(is_taken());
}

TEST_F(Forecasting, DropsAWinThatTheProgramsOwnCallsBeat) {
  EXPECT_EQ(prospect(300, 60).outcome, cli::Prospect::Outcome::no_faster);
  EXPECT_FALSE(is_taken());
  EXPECT_EQ(store_.winners_under(kDevice).at(0).vendor_us, std::nullopt);  // so the next `tune` measures it
}

TEST_F(Forecasting, AProductsOwnTimeCanOnlyDropItsWin) {
  problem_ = from_key("type=f16 m=4000 n=4000 k=4000");
  EXPECT_EQ(prospect(130, 115).saved_us(), 300);
  EXPECT_EQ(prospect(130, 200).saved_us(), 300);
  EXPECT_TRUE(is_taken());
  EXPECT_EQ(prospect(130, 101).outcome, cli::Prospect::Outcome::no_faster);
  EXPECT_FALSE(is_taken());
  EXPECT_EQ(store_.winners_under(kDevice).at(0).vendor_us, 101);
}

TEST_F(Forecasting, PromisesNothingWhereOnlyTheProgramsRoutineIsSlower) {
  EXPECT_EQ(prospect(90, 700).outcome, cli::Prospect::Outcome::other_routine);
  EXPECT_FALSE(is_taken());
}

TEST_F(Forecasting, AWinOnTrianglesCountsForThoseCallsUnlessFullMatricesLose) {
  problem_ = from_key("type=f64 m=4000 n=4000 k=4000");
  const WinnerRecord rematch{dropin::on_triangles(kDevice), to_key(problem_), "tma_mma", "", 400, {}, 900};
  const auto saved_us = [&](const std::string& candidate, std::optional<double> vendor_us) {
    const WinnerRecord winner{kDevice, to_key(problem_), candidate, "", 1000, 1000, vendor_us};
    const dropin::Wins wins(kDevice, {winner, rematch});
    const bool is_taken = wins.judge(problem_).verdict == dropin::Verdict::taken;
    EXPECT_EQ(wins.speaks_for({problem_, candidate}, problem_), is_taken);
    EXPECT_NE(wins.judge(from_key("type=f64 m=4032 n=4000 k=4000")).verdict, dropin::Verdict::taken);
    const std::vector<cli::TriangleResult> triangles(candidate == rematch.candidate ? 1 : 0, {rematch, 8});
    const double us =
        cli::prospects_of({{.shape = {problem_, "cuBLAS", 10}, .winner = winner}}, {}, {}, triangles)
            .at(0)
            .saved_us();
    EXPECT_EQ(us > 0, is_taken);
    return us;
  };
  EXPECT_DOUBLE_EQ(saved_us("tma_mma", 990), 8 * 500 - 2 * 10);
  EXPECT_DOUBLE_EQ(saved_us("tma_mma", 1100), 8 * 500 + 2 * 100);
  EXPECT_EQ(saved_us("tma_mma", 950), 0);
  EXPECT_EQ(saved_us("tma_mma", std::nullopt), 0);  // as `--verify` leaves it
  EXPECT_EQ(saved_us("tiled", 990), 0);
}

}  // namespace
}  // namespace tw::test
