// A call on host memory is taken only on a win that `tune -- PROGRAM` has measured.

#include "common/wins.hpp"
#include "blas/core/thread_limit.hpp"
#include "common/call_size.hpp"
#include "problem/json.hpp"
#include "store/store.hpp"
#include "undisturbed.hpp"

namespace tw::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

TEST(HostCallSize, RulesOutLittleWorkAndLittleWorkForEachByte) {
  const auto is_too_small = [](Index m, Index n, Index k) {
    return dropin::is_too_small(normalized({.type = Type::f64, .m = m, .n = n, .k = k}));
  };
  EXPECT_TRUE(is_too_small(255, 256, 256));
  EXPECT_FALSE(is_too_small(256, 256, 256));
  EXPECT_TRUE(is_too_small(100000, 100000, 8));
}

TEST(HostCallSize, LetsTuneMeasureAThinQr) {
  EXPECT_FALSE(dropin::is_too_small(normalized({.op = Op::geqrf, .m = 1000000, .n = 16})));
  EXPECT_TRUE(dropin::is_too_small(normalized({.op = Op::geqrf, .m = 1000000, .n = 4})));
}

TEST(MeasuredWin, AtTheEconomySetOfVectorsSaysNothingOfTheFullOne) {
  const auto svd = [](Index m, Vectors vectors) {
    return normalized({.op = Op::gesvd, .m = m, .n = 100, .vectors = vectors});
  };
  const Winner winner{svd(9024, Vectors::economy), "", 1, 100};
  EXPECT_TRUE(dropin::is_measured_win(svd(9088, Vectors::economy), winner));
  EXPECT_FALSE(dropin::is_measured_win(svd(9024, Vectors::full), winner));
}

class HostWinsSlow : public testing::Test {
 protected:
  /// Returns what it has measured of the program's one problem.
  Json tune(const std::vector<std::string>& scenario, const Variables& variables) {
    const std::string json = folder_.path() / "tuned.json";
    report_ = run_undisturbed(scenario, variables,
                              {"tune", "-v", "--candidates", "1", "--store", store_.path(), "--json", json})
                  .out;
    return Json::parse(read_file(json)).at("host_calls").at(0);
  }

  LoggedRun run(const std::vector<std::string>& scenario, const Variables& variables) const {
    return run_undisturbed(scenario, variables, {"run", "--store", store_.path()});
  }

  /// Timings on a busy machine settle nothing, so the tests set the outcome.
  void change_the_record(const std::function<void(WinnerRecord&)>& change) const {
    WinnerRecord record = store_.winners_under("host/").at(0);
    change(record);
    store_.set_winner(record);
  }

  TemporaryFolder folder_;
  Store store_{folder_.path() / "store.db"};
  std::string report_;
};

TEST_F(HostWinsSlow, HoldOnlyForTheirLibraryThreadsAndDevice) {
  const Variables one_thread = {{"OMP_NUM_THREADS", "1"}};
  EXPECT_THAT(run({"helper"}, one_thread).forwarded, ElementsAre(HasSubstr("not tuned")));

  const Json measured = tune({"plain"}, one_thread);
  EXPECT_THAT(measured.at("host").get<std::string>(),
              AllOf(HasSubstr("/libblas.so"), testing::EndsWith("/1")));
  EXPECT_EQ(measured.at("calls"), 1);
  EXPECT_THAT(report_, HasSubstr("with copies us"));
  const WinnerRecord record = store_.winners_under("host/").at(0);
  EXPECT_EQ(record.vendor_us, measured.at("host_us").get<double>());
  EXPECT_EQ(record.us, measured.at("us").get<double>() + measured.at("start_us").get<double>());
  EXPECT_THAT(record.candidate, testing::EndsWith("/1"));

  change_the_record([](WinnerRecord& one) { one.vendor_us = one.us; });
  const LoggedRun tie = run({"helper"}, one_thread);
  EXPECT_EQ(tie.out, "300 alone");
  EXPECT_THAT(tie.forwarded, ElementsAre(HasSubstr("measured to be as fast")));

  change_the_record([](WinnerRecord& one) { one.vendor_us = 10 * one.us; });
  const LoggedRun win = run({"helper"}, one_thread);
  EXPECT_EQ(win.out, "300 helper");
  EXPECT_THAT(win.taken,
              ElementsAre(AllOf(HasSubstr("\"reason\":\"tuned"), HasSubstr("\"compiled\":false"))));
  EXPECT_THAT(run({"repeating", "310"}, one_thread).taken, SizeIs(40));
  EXPECT_THAT(run({"flags"}, one_thread).forwarded,
              ElementsAre(AllOf(HasSubstr("\"beta\":1"), HasSubstr("not tuned"))));
  EXPECT_THAT(run({"upward"}, one_thread).forwarded, SizeIs(1));

  const std::string json = folder_.path() / "unfinished.json";
  run_undisturbed({"plain"}, one_thread,
                  {"tune", "--budget", "0.05", "--store", store_.path(), "--json", json});
  EXPECT_EQ(Json::parse(read_file(json)).at("host_calls").at(0).at("taken"), true);

  if (dropin::allowed_threads() > 1) {
    EXPECT_EQ(run({"helper"}, {{"OMP_NUM_THREADS", "2"}}).out, "300 alone");
  }
  if (const std::filesystem::path openblas = SYSTEM_LIBRARIES "/openblas-pthread"; exists(openblas)) {
    EXPECT_EQ(run({"helper"}, {{"OMP_NUM_THREADS", "1"}, {"LD_LIBRARY_PATH", openblas}}).out, "300 alone");
  }
  change_the_record([](WinnerRecord& one) { one.candidate = "cuda/Another GPU/132"; });
  EXPECT_THAT(run({"plain"}, one_thread).forwarded, Each(HasSubstr("measured on cuda/Another GPU")));
}

// The call takes milliseconds, and a driver a good deal longer to start.
TEST_F(HostWinsSlow, NeedEnoughCallsToRepayTheStart) {
  const Json measured = tune({"plain"}, {{"LD_LIBRARY_PATH", ""}});
  EXPECT_EQ(measured.at("taken"), false) << report_;
  EXPECT_THAT(report_, AllOf(HasSubstr("There is nothing to gain here"), HasSubstr("The program took")));
  EXPECT_EQ(run({"helper"}, {{"LD_LIBRARY_PATH", ""}}).out, "300 alone");
}

}  // namespace
}  // namespace tw::test
