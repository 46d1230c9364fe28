// The preloaded library in front of the real cuBLAS.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "blas/core/host_times.hpp"
#include "common/tally.hpp"
#include "problem/columns.hpp"
#include "problem/json.hpp"
#include "shapes/shapes.hpp"
#include "store/store.hpp"
#include "support/logged_run.hpp"

namespace tw::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::SizeIs;

class RealCublas : public DeviceTest {
 protected:
  void SetUp() override {
    if (!exists(subject_)) GTEST_SKIP() << "the toolkit is older than 12.4";
    DeviceTest::SetUp();
  }

  /// With every call taken that can be, and then by default, once the first `plain_calls` have a stored win.
  std::array<LoggedRun, 2> run_both_ways(const std::string& scenario, std::size_t plain_calls) const {
    const LoggedRun forced = run(scenario, "never");
    for (std::size_t i = 0; i < plain_calls; ++i) {
      const std::string& line = forced.taken.at(i);
      const Problem problem =
          read_shapes({folder_.write("call.jsonl", line + '\n')}, [](const auto&) {}).at(0).problem;
      store_.set_winner(
          {device_->info().kind(), to_key(problem), Json::parse(line)["kernel"], "", 10, 10, 100});
    }
    return {forced, run(scenario, "auto")};
  }

  static int held_mib(const LoggedRun& run) { return std::stoi(run.out.substr(run.out.find(',') + 1)); }

  LoggedRun run(const std::string& scenario, const std::string& forwarding) const {
    LoggedRun outcome =
        run_logged({subject_, scenario}, {{"LD_PRELOAD", build_folder() / "lib/libtilewright_cublas.so"},
                                          {"TILEWRIGHT_STORE", store_.path()},
                                          {"TILEWRIGHT_FORWARD", forwarding}});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    fmt::print("{}, {}: {}; {} taken\n", scenario, forwarding, outcome.out, outcome.taken.size());
    return outcome;
  }

  std::filesystem::path subject_ = build_folder() / "bin/cublas_gpu_subject";
  TemporaryFolder folder_;
  Store store_{folder_.path() / "store.db"};
};

TEST_P(RealCublas, VectorRoutinesGiveItsResultsUnderBothPointerModes) {
  subject_.replace_filename("cublas_vector_subject");
  const LoggedRun ours = run("", "never");
  EXPECT_THAT(ours.taken, SizeIs(26));
  EXPECT_EQ(ours.out, run("", "always").out);
}

TEST_P(RealCublas, AHundredGraphsHoldAboutWhatTheyDoOnCublas) {
  constexpr int kPoolMib = 32;  // the least that the driver's pool takes
  for (const char* scenario : {"large_graphs", "small_graphs"}) {
    const int alone = held_mib(run(scenario, "always"));
    const auto runs = run_both_ways(scenario, 1);
    EXPECT_THAT(runs[0].taken, SizeIs(101));
    for (const LoggedRun& run : runs) {
      EXPECT_THAT(run.out, testing::StartsWith("0 wrong"));
      EXPECT_THAT(run.taken, testing::Not(testing::IsEmpty()));
      EXPECT_LE(held_mib(run), alone + kPoolMib + 16) << scenario;
    }
  }
}

TEST_P(RealCublas, AnAlgorithmThatMayNotSplitIsHonoured) {
  for (const LoggedRun& run : run_both_ways("unsplit", 2)) {
    EXPECT_EQ(run.out, "0 differ");
    EXPECT_THAT(run.taken, SizeIs(2));
    EXPECT_THAT(run.forwarded, AllOf(SizeIs(2), Each(HasSubstr("chose an algorithm"))));
  }
}

TEST_P(RealCublas, CallsInAGreenContextAreForwarded) {
  for (const LoggedRun& run : run_both_ways("green", 1)) {
    EXPECT_EQ(run.out, "0 wrong");
    EXPECT_THAT(run.taken, SizeIs(1));
    EXPECT_THAT(run.forwarded, AllOf(SizeIs(2), Each(HasSubstr("green context"))));
  }
}

TEST_P(RealCublas, ARecordingSeesReplaysAndTriangles) {
  const auto tally = dropin::Tally::create();
  const dropin::HostTimes times;
  const Outcome outcome =
      run_program({subject_, "triangles"}, {{"LD_PRELOAD", build_folder() / "lib/libtilewright_cublas.so"},
                                            {"TILEWRIGHT_STORE", store_.path()},
                                            {"TILEWRIGHT_FORWARD", "always"},
                                            {dropin::kTallyVariable, tally.id()},
                                            {dropin::kHostTimesVariable, times.address()}});
  EXPECT_EQ(outcome.out, "2999") << outcome.err;
  const dropin::TalliedProblem seen = tally.problems().at(0);
  EXPECT_EQ(std::tuple(seen.calls, seen.replays, seen.triangles.calls), std::tuple(8, 6, 6));
  EXPECT_EQ(seen.triangles.a, Uplo::upper);
  EXPECT_EQ(seen.triangles.b, std::nullopt);
}

TW_ON_DEVICES(RealCublas, "cuda");

}  // namespace
}  // namespace tw::test
