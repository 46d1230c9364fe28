// QR, eigenvalues and the SVD, between a mock cuSOLVER and a mock driver.
#include <gmock/gmock.h>

#if __has_include(<cusolver_common.h>)
#include <cusolver_common.h>
#endif

#include "on_mock_solver.hpp"

namespace tw::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

struct Routine {
  std::string name;
  std::string problem;
  std::string taken;
};

const std::vector<Routine> kRoutines = {
    {"geqrf", "geqrf f64  24x20 lda=26", kLaunchesAndInfo},
    {"Xgeqrf", "geqrf f64  24x20 lda=26", kLaunchesAndInfo},
    {"geqrfBatched", "geqrf f64  24x20 batch=100 indirect=1 lda=26 stride_a=0 align_a=8 stride_x=0 align_x=8",
     "launch on 0x50\ninfo 0\n"},
    {"orgqr", "orgqr f64  24x20x18 lda=26", kLaunchesAndInfo},
    {"ormqr", "ormqr f64 T 24x3x18 lda=26 ldb=28", kLaunchesAndInfo},
    {"syevd", "syev f64 U 24x24 lda=26", kLaunches},
    {"Xsyevd", "syev f64 U 24x24 lda=26 vectors=none", kLaunches},
    {"syevj", "syev f64 U 24x24 lda=26", kLaunches},
    {"syevjBatched", "syev f64 U 24x24 batch=100 lda=26", kLaunches},
#if CUSOLVER_VERSION >= 11701
    {"XsyevBatched", "syev f64 U 24x24 batch=100 lda=26", kLaunches},
#endif
    {"gesvd", "gesvd f64 N 24x20 lda=26 ldb=28 ldd=30", kLaunches},
    {"Xgesvd", "gesvd f64 N 24x20 lda=26 ldb=28 ldd=30 vectors=full", kLaunches},
    {"gesvdj", "gesvd f64 T 24x29 lda=26 ldb=28 ldd=30", kLaunches},
    {"gesvdjBatched", "gesvd f64 T 24x20 batch=100 lda=26 ldb=28 ldd=30 vectors=full", kLaunches}};

class DecompositionDropIn : public OnMockSolver {
 protected:
  explicit DecompositionDropIn(std::string client = "libdecompositions_client.so")
      : OnMockSolver(std::move(client)) {}

  void expect_refusal(const std::vector<std::string>& words, const std::string& why) {
    EXPECT_THAT(run(words), StartsWith(words.back()));
    EXPECT_EQ(reason(), "arguments that we do not serve: " + why);
  }
};

TEST_F(DecompositionDropIn, EachRoutineIsForwardedUntouchedAndRecorded) {
  for (const Routine& routine : kRoutines) {
    const std::string alone = run({routine.name}, {{"LD_PRELOAD", ""}});
    EXPECT_THAT(alone, StartsWith(routine.name + " 24 "));
    EXPECT_EQ(run({routine.name}), alone);
    EXPECT_EQ(reason(), "not tuned") << routine.name;
    EXPECT_EQ(describe(record({routine.name}).problem), routine.problem);
  }
}

TEST_F(DecompositionDropIn, EachRoutineIsTakenOnceItIsTuned) {
  for (const Routine& routine : kRoutines) {
    tune({routine.name});
    EXPECT_EQ(run({routine.name}), routine.taken) << last_;
    if (routine.name == "geqrfBatched") continue;
    EXPECT_THAT(run({routine.name}, {{"MOCK_WORKSPACE", "40000000"}}), StartsWith(routine.name));
    EXPECT_THAT(reason(), EndsWith("less workspace than cuSOLVER asks for"));
  }
}

TEST_F(DecompositionDropIn, BadArgumentsGetTheLibrarysOwnError) {
  for (const Routine& routine : kRoutines) {
    const std::string output = run({"-1", routine.name}, {{"TILEWRIGHT_FORWARD", "never"}});
    EXPECT_THAT(output, EndsWith("status 3\n"));
    EXPECT_EQ(output, run({"-1", routine.name}, {{"LD_PRELOAD", ""}}));
  }
}

TEST_F(DecompositionDropIn, VectorsThatReplaceAAreComputedFromACopy) {
  for (const std::string jobs : {"OS", "AO"}) {
    tune({jobs, "gesvd"});
    EXPECT_EQ(run({jobs, "gesvd"}),
              "scratch\ncopy 4144 bytes from 0x1000000 to 0x40000000 on 0x50\nlaunch on 0x50\n");
    EXPECT_THAT(run({jobs, "gesvd"}, {{"MOCK_CAPTURING", "1"}}), StartsWith("gesvd"));
    tune({jobs, "gesvd"}, 12);
    EXPECT_THAT(run({jobs, "gesvd"}), StartsWith("gesvd"));  // the win does not repay the copy
  }
}

TEST_F(DecompositionDropIn, JacobiSettingsThatChangeTheResultAreHonoured) {
  for (const std::string routine : {"syevj", "syevjBatched"}) {
    tune({routine});
    expect_refusal({"loose", routine}, "an iteration that may stop early");
    expect_refusal({"hurried", routine}, "an iteration that may stop early");
    expect_refusal({"unsorted", routine}, "values that are not sorted");
    EXPECT_THAT(run({"loose", routine, "tight", routine}), EndsWith(kLaunches));
    EXPECT_THAT(run({"unsorted", routine, "destroy", routine}), EndsWith(kLaunches));
  }
}

TEST_F(DecompositionDropIn, JacobisReportIsNeverStale) {
  tune({"syevj"});
  // The mock reports the order of its last call, and only order 24 is tuned.
  EXPECT_THAT(run({"5", "syevj", "24", "syevj", "sweeps"}),
              EndsWith("launch on 0x50\nsweeps -1\nstatus 9\n"));
  EXPECT_THAT(errors_, HasSubstr("no residual or sweeps"));
  EXPECT_THAT(run({"5", "syevj", "24", "syevj", "-1", "syevj", "sweeps"}), EndsWith("sweeps -1\nstatus 9\n"));
  EXPECT_THAT(run({"syevj", "5", "syevj", "sweeps"}), EndsWith("sweeps 5\n"));
  EXPECT_THAT(run({"syevj", "7", "sygvj", "sweeps"}), EndsWith("sweeps 7\n"));
  EXPECT_THAT(run({"syevj", "sweeps", "syevj", "sweeps"}), EndsWith("sweeps 24\n"));
  EXPECT_THAT(reason(), EndsWith("the program reads Jacobi's residual or sweeps"));
}

class ReportingProgram : public DecompositionDropIn {
 protected:
  ReportingProgram() : DecompositionDropIn("libreporting_client.so") {}
};

TEST_F(ReportingProgram, GetsCusolversOwnReportFromItsFirstCall) {
  const Variables all = {{"TILEWRIGHT_FORWARD", "never"}};
  EXPECT_EQ(run({"syevj", "sweeps"}, all), run({"syevj", "sweeps"}, {{"LD_PRELOAD", ""}}));
  expect_refusal({"syevj"}, "the program reads Jacobi's residual or sweeps");
  for (const std::string routine : {"syevjBatched", "gesvdj"}) {  // it has none, or the program reads none
    run({routine});
    EXPECT_EQ(reason(), "not tuned");
  }
}

}  // namespace
}  // namespace tw::test
