// `tilewright run` and `tilewright tune -- PROGRAM`.

#include <gmock/gmock.h>

#include <csignal>

#include "support/logged_run.hpp"

namespace tw::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

class ProgramCommand : public testing::Test {
 protected:
  /// `words` are the command's own, and `scenario` the subject's.
  LoggedRun on_subject(std::vector<std::string> words, const std::vector<std::string>& scenario,
                       const std::map<std::string, std::string>& variables = {}) const {
    // A shell's background job ignores SIGINT.
    words.insert(words.begin(), {"env", "--default-signal=INT", build_folder() / "bin" / "tilewright"});
    words.insert(words.end(), {"--device", find_device("opencl_cpu"), "--store", folder_.path() / "store.db",
                               "--", build_folder() / "bin" / "blas_subject"});
    words.insert(words.end(), scenario.begin(), scenario.end());
    return run_logged(words, variables);
  }

  /// With no time to tune.
  LoggedRun record(std::vector<std::string> words, const std::vector<std::string>& scenario,
                   const std::map<std::string, std::string>& variables = {}) const {
    words.insert(words.begin(), {"tune", "--budget", "0.001", "--save-shapes", shapes_});
    return on_subject(words, scenario, variables);
  }

  TemporaryFolder folder_;
  std::string shapes_ = folder_.path() / "shapes.csv";
};

TEST_F(ProgramCommand, RunCountsTheCallsOfChildrenAndSaysWhyTheyWereForwarded) {
  const LoggedRun run = on_subject({"run"}, {"child"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "6 5 ");
  EXPECT_THAT(run.err, AllOf(HasSubstr("0 calls taken, 2 forwarded"), HasSubstr("too small")));
}

TEST_F(ProgramCommand, RunSaysWhyThereWasNoDevice) {
  const Outcome run = run_tilewright({"run", "--", build_folder() / "bin" / "blas_subject", "ones"},
                                     {{"TILEWRIGHT_FORWARD", "never"},
                                      {"OCL_ICD_VENDORS", folder_.path()},
                                      {"CUDA_VISIBLE_DEVICES", "-1"},
                                      {"TILEWRIGHT_DEVICE", ""}});
  EXPECT_EQ(run.out, "5 ");
  EXPECT_THAT(run.err, HasSubstr("no usable device: no CUDA or OpenCL device found: install"));
}

TEST_F(ProgramCommand, RunKeepsStandardOutputForItsJson) {
  const LoggedRun run = on_subject({"run", "--json", "-"}, {"ones"}, {{"TILEWRIGHT_FORWARD", "never"}});
  EXPECT_THAT(run.out, AllOf(testing::StartsWith("{"), ContainsRegex("\"taken\": *1")));
  EXPECT_THAT(run.err, testing::StartsWith("5 "));
}

TEST_F(ProgramCommand, RunEndsWithTheProgramsStatus) {
  const LoggedRun run = on_subject({"run"}, {"status", "7"});
  EXPECT_EQ(run.status, 7);
  EXPECT_THAT(run.err, HasSubstr("the program made no call that we serve"));
  EXPECT_EQ(on_subject({"run"}, {"interrupted"}).status, 128 + SIGINT);
}

TEST_F(ProgramCommand, RefusesBadUsageBeforeTheProgramStarts) {
  EXPECT_EQ(run_tilewright({"run"}).status, 2);
  const Outcome missing = run_tilewright({"run", "--", folder_.path() / "missing"});
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.err, HasSubstr("cannot run"));
  const LoggedRun negative = record({"--record-for", "0"}, {"ones"});
  EXPECT_EQ(negative.status, 2);
  EXPECT_EQ(negative.out, "");
  EXPECT_EQ(record({"--verify", "--record-for", "1"}, {"ones"}).status, 2);
}

TEST_F(ProgramCommand, TuneFailsWhereThereAreNoCalls) {
  const LoggedRun run = record({}, {"status", "0"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("no matrix calls were seen"));
}

TEST_F(ProgramCommand, TuneKeepsTheShapesAfterCtrlC) {
  const LoggedRun run = record({}, {"interrupted"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(read_file(shapes_), HasSubstr("gemm,f64,N,N,3,2,5,1"));
}

TEST_F(ProgramCommand, TuneEndsAProgramThatGoesOn) {
  const LoggedRun run = record({"--record-for", "2"}, {"endless"});
  EXPECT_THAT(run.out, HasSubstr("and did not finish"));
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(read_file(shapes_), HasSubstr("gemm,f64,N,N,3,2,5,1"));
}

// They have four sizes, and the device sees no leading dimension.
TEST_F(ProgramCommand, TuneKeepsTheCostliestOfManyProblems) {
  const LoggedRun run = record({"--top", "1"}, {"many", "1000", "40"});
  EXPECT_THAT(run.err,
              AllOf(HasSubstr("recorded 1000 calls of 40 problems"), HasSubstr("costliest 1 of 4 problems")));
}

TEST_F(ProgramCommand, TuneSpendsNothingOnCallsThatStayOnTheHost) {
  const LoggedRun run = record({"--top", "1"}, {"mixed"});
  EXPECT_THAT(run.err, HasSubstr("leaving out 4 problems too small"));
  EXPECT_THAT(run.out, HasSubstr("x260"));
  EXPECT_THAT(run.out, HasSubstr("not every problem is measured yet"));
  const LoggedRun small = record({}, {"ones"});
  EXPECT_THAT(small.err, HasSubstr("only with TILEWRIGHT_FORWARD=never"));
  EXPECT_THAT(small.out, HasSubstr("nothing to gain here: every call is too small"));
}

// One mebibyte makes tiles of 64 by 64.
TEST_F(ProgramCommand, SlowTuneTunesTheTilesThatRunThenUses) {
  const std::map<std::string, std::string> small_device = {{"TILEWRIGHT_BLAS_MEMORY_MB", "1"}};
  const LoggedRun tuned = on_subject({"tune", "--candidates", "1"}, {"square"}, small_device);
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_THAT(tuned.forwarded, ElementsAre(HasSubstr("TILEWRIGHT_FORWARD is always")));

  std::map<std::string, std::string> taking_all = small_device;
  taking_all["TILEWRIGHT_FORWARD"] = "never";
  const LoggedRun run = on_subject({"run"}, {"square"}, taking_all);
  EXPECT_EQ(run.out, "128 ");
  EXPECT_THAT(run.taken,
              ElementsAre(AllOf(HasSubstr("\"reason\":\"tuned"), HasSubstr("\"compiled\":false"))));
}

}  // namespace
}  // namespace tw::test
