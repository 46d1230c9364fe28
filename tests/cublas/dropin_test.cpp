// The preloaded library, between a mock cuBLAS and a mock driver.
#include "blas/core/host_times.hpp"
#include "common/tally.hpp"
#include "on_mocks.hpp"

namespace tw::test {
namespace {

constexpr const char* kForwardedCall = "cuBLAS 0 1 16 8 65536 2 0x1000000 16 0x2000000 8 0 0x3000000 20\n";

Problem product(bool reads_c = false) {
  return normalized({.trans_b = Trans::t, .m = 16, .n = 8, .k = 65536, .c = {.ld = 20}, .reads_c = reads_c});
}

class CublasDropIn : public OnMocks {
 protected:
  CublasDropIn() : OnMocks("libcublas_client.so") {}
};

TEST_F(CublasDropIn, ForwardsAnUntunedCallUntouchedToALibraryLoadedLate) {
  EXPECT_EQ(run({"65536"}), kForwardedCall);
  EXPECT_EQ(errors_, "");
  EXPECT_EQ(last_["kernel"], Json());
  EXPECT_EQ(last_["reason"], "not tuned");
  EXPECT_EQ(last_["k"], 65536);
  EXPECT_EQ(last_["ldc"], 20);
}

TEST_F(CublasDropIn, CountsAndLogsEveryRepeatOfAForwardedCall) {
  const auto tally = dropin::Tally::create();
  run({"32", "64", "32", "32", "pedantic", "64", "64"}, {{dropin::kTallyVariable, tally.id()}});
  EXPECT_EQ(last_["reason"], "arguments that we do not serve: a math mode or compute type that we lack");
  EXPECT_EQ(last_["k"], 64);
  EXPECT_EQ(tally.calls(dropin::Api::cublas, dropin::Verdict::not_tuned), 4);
  EXPECT_EQ(tally.calls(dropin::Api::cublas, dropin::Verdict::unsupported), 2);
  const std::vector<dropin::TalliedProblem> problems = tally.problems();
  ASSERT_EQ(problems.size(), 2);
  EXPECT_EQ(std::tuple(problems[0].problem.k, problems[0].calls, problems[1].calls), std::tuple(32, 3, 1));
}

TEST_F(CublasDropIn, LeavesBadArgumentsAndOtherModesToCublas) {
  EXPECT_TRUE(run({"-1"}, {{"TILEWRIGHT_FORWARD", "never"}}).ends_with("status 7\n"));
  EXPECT_EQ(run({"pedantic", "65536"}, {{"TILEWRIGHT_FORWARD", "never"}}), kForwardedCall);
  EXPECT_EQ(last_["reason"], "arguments that we do not serve: a math mode or compute type that we lack");
}

TEST_F(CublasDropIn, ForwardsWithOneWarningWhereTheStoreIsDamaged) {
  folder_.write("store.db", std::string(5000, 'x'));
  EXPECT_TRUE(run({"32", "65536"}).ends_with(kForwardedCall));
  EXPECT_EQ(std::ranges::count(errors_, '\n'), 1) << errors_;
}

TEST_F(CublasDropIn, TakesOnlyCompiledMeasuredWinsOnTheHandlesStreamAndWorkspace) {
  const std::string kernel = stock(product());
  ASSERT_EQ(run({"stream", "65536"}, {{"TILEWRIGHT_FORWARD", "never"}}), "scratch\nlaunch on 0x50\n")
      << last_;
  EXPECT_EQ(last_["kernel"], kernel);

  store_winner(product(), kernel, 10, 10.2);
  EXPECT_EQ(run({"65536"}), kForwardedCall);
  EXPECT_EQ(last_["reason"], "the vendor's kernel was measured to be as fast");
  store_winner(product(), kernel, 10, std::nullopt);
  EXPECT_EQ(run({"65536"}), kForwardedCall);

  store_winner(product(), kernel, 10, 30);
  EXPECT_EQ(run({"stream", "workspace", "65536"}), "launch on 0x50\n");
  EXPECT_EQ(last_["compiled"], false);
  EXPECT_EQ(run({"workspace", "stream", "65536"}),
            "scratch\nlaunch on 0x50\n");  // as cuBLAS drops it
  EXPECT_EQ(run({"stream", "workspace", "65000"}), "launch on 0x50\n") << last_;
  EXPECT_TRUE(run({"20000"}).starts_with("cuBLAS"));
  EXPECT_EQ(run({"65536"}, {{"TILEWRIGHT_FORWARD", "always"}}), kForwardedCall);

  // What sent one call to cuBLAS does not hold for the next.
  EXPECT_TRUE(run({"alpha=0", "65536", "alpha=2", "65536"}).ends_with("launch on (nil)\n"));
  EXPECT_TRUE(run({"pedantic", "65536", "default", "65536"}).ends_with("launch on (nil)\n"));
  EXPECT_TRUE(run({"20000", "20000", "65536"}).ends_with("launch on (nil)\n"));

  EXPECT_EQ(run({"workspace", "65536"}, {{"MOCK_GREEN_CONTEXT", "1"}}), kForwardedCall);

  // Graphs without a workspace get scratch of their own, until that has added up.
  std::vector<std::string> graphs(2000, "65536");
  EXPECT_EQ(run(graphs, {{"MOCK_CAPTURING", "1"}}), std::string("launch on (nil)\n") + kForwardedCall);
  graphs.front() = "workspace";
  EXPECT_EQ(run(graphs, {{"MOCK_CAPTURING", "1"}}), "launch on (nil)\n");

  // A win with beta 0 says nothing about a call that reads C, nor the other way round.
  EXPECT_TRUE(run({"65536", "accumulate", "65536"}).ends_with("0x2000000 8 1 0x3000000 20\n"));
  EXPECT_TRUE(run({"accumulate", "65536", "overwrite", "65536"}).ends_with("launch on (nil)\n"));
  store_winner(product(/*reads_c=*/true), kernel, 10, 30);

  // After a failure cuBLAS may start again, unless beta could then be applied twice.
  EXPECT_EQ(run({"workspace", "65536"}, {{"MOCK_LAUNCHES_FAIL", "1"}}), kForwardedCall);
  EXPECT_EQ(run({"workspace", "accumulate", "65536"}, {{"MOCK_LAUNCHES_FAIL", "1"}}), "status 13\n");

  for (const BinarySummary& binary : store_.binaries()) store_.drop_binaries({binary.key});
  EXPECT_EQ(run({"65536"}), kForwardedCall);
  EXPECT_EQ(last_["reason"], "the kernel is not compiled yet");
  EXPECT_TRUE(store_.binaries().empty());
}

TEST_F(CublasDropIn, GoesByTheTimesOfAProblemAsTheProgramCallsIt) {
  const std::string kernel = stock(product());
  const auto output_with = [&](double vendor_us, double vendor_us_as_called) {
    store_winner(product(), kernel, 10, vendor_us);
    store_.set_winner(
        {"as called/cuda/Mock/108", to_key(product()), kernel, "", 10, {}, vendor_us_as_called});
    return run({"workspace", "65536"});
  };
  EXPECT_EQ(output_with(10, 30), "launch on (nil)\n");
  EXPECT_EQ(output_with(30, 10), kForwardedCall);
  EXPECT_EQ(last_["reason"], "the vendor's kernel was measured to be as fast");
}

TEST_F(CublasDropIn, TakesEveryBatchInvariantProductOrFailsIt) {
  Problem problem = product();
  problem.batch_invariant = true;
  const std::string kernel = stock(problem);
  const auto tally = dropin::Tally::create();
  Variables variables = {{"TILEWRIGHT_BATCH_INVARIANT", "1"}, {dropin::kTallyVariable, tally.id()}};
  EXPECT_EQ(run({"65536"}, variables), "launch on (nil)\n");
  EXPECT_EQ(last_["kernel"], kernel);
  EXPECT_EQ(last_["batch_invariant"], 1);

  EXPECT_EQ(run({"pedantic", "65536", "65536", "default", "-1"}, variables), "status 13\n");
  EXPECT_NE(errors_.find("cannot be batch-invariant: a math mode"), std::string::npos) << errors_;
  variables["MOCK_LAUNCHES_FAIL"] = "1";
  EXPECT_EQ(run({"65536"}, variables), "status 13\n");
  EXPECT_EQ(tally.calls(dropin::Api::cublas, dropin::Verdict::refused), 4);

  variables["TILEWRIGHT_FORWARD"] = "always";  // as while `tune` records
  EXPECT_EQ(run({"65536"}, variables), kForwardedCall);
  EXPECT_EQ(tally.problems().front().problem, problem);
}

TEST_F(CublasDropIn, SeesAGramProductAndTakesItOnTheOrdinaryProductsWin) {
  const Problem ordinary = from_key("trans_b=T m=16 n=16 k=65536 ldc=20");
  EXPECT_TRUE(run({"square", "65536", "gram", "65536"}).starts_with("cuBLAS"));
  EXPECT_FALSE(log_.front().contains("gram"));
  EXPECT_EQ(last_["gram"], 1);

  store_winner(ordinary, stock(ordinary), 10, 30);
  EXPECT_EQ(run({"workspace", "gram", "65536"}), "launch on (nil)\n") << last_;
}

/// The mock computes nothing, so the tests write what the GPU would count.
class CublasRecording : public CublasDropIn {
 protected:
  dropin::Tally tally_ = dropin::Tally::create();
  dropin::HostTimes times_;
  Variables variables_ = {{dropin::kTallyVariable, tally_.id()},
                          {dropin::kHostTimesVariable, times_.address()},
                          {"TILEWRIGHT_FORWARD", "always"}};
};

TEST_F(CublasRecording, CountsACapturedCallAsOftenAsItsGraphRuns) {
  EXPECT_EQ(run({"stream", "65536"}, variables_), kForwardedCall);
  variables_["MOCK_CAPTURING"] = "1";
  EXPECT_EQ(run({"stream", "65536"}, variables_), std::string("launch on 0x50\n") + kForwardedCall);
  run({"65536"}, variables_);
  EXPECT_EQ(tally_.problems().at(0).calls, 3);
  std::ranges::fill(tally_.gpu_counters(), 50);
  EXPECT_EQ(tally_.problems().at(0).calls, 101);
  EXPECT_EQ(tally_.problems().at(0).replays, 100);
}

TEST_F(CublasRecording, TimesOnlyLargeProducts) {
  run({"65536", "65536", "65536", "large", "large", "large"}, variables_);
  EXPECT_EQ(tally_.problems().at(0).device_us, 0);
  EXPECT_EQ(tally_.problems().at(1).device_us, 1000);
}

TEST_F(CublasRecording, GoesOnWhereTheGpuCannotReachTheTally) {
  variables_.insert({{"MOCK_CAPTURING", "1"}, {"MOCK_CANNOT_MAP", "1"}});
  EXPECT_EQ(run({"65536", "65536"}, variables_), kForwardedCall);
  EXPECT_EQ(errors_, "");
  EXPECT_EQ(tally_.problems().at(0).calls, 2);
}

TEST_F(CublasRecording, KeepsTheCommonestTrianglesOfALargeProduct) {
  EXPECT_TRUE(run({"alpha=0", "large"}, variables_).starts_with("cuBLAS"));
  for (int process = 0; process < 2; ++process) EXPECT_TRUE(run({"large"}, variables_).starts_with("launch"));
  EXPECT_EQ(tally_.problems().at(0).triangles.calls, 0);

  const auto counters = tally_.gpu_counters().subspan(tally_.new_gpu_counters(1) - 18);
  std::ranges::copy(std::array{90, 7, 0, 0, 0, 0, 4, 0, 0, 90, 0, 0, 0, 0, 0, 5, 0, 0}, counters.begin());
  const dropin::Triangles triangles = tally_.problems().at(0).triangles;
  EXPECT_EQ(std::tuple(triangles.a, triangles.b, triangles.calls),
            std::tuple(Uplo::upper, std::optional<Uplo>(), 9));
}

}  // namespace
}  // namespace tw::test
