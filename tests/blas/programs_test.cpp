#include <gmock/gmock.h>

#include "support/logged_run.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

/// On the CPU device with nothing forwarded, unless `variables` say otherwise.
LoggedRun run_subject(std::vector<std::string> arguments, std::map<std::string, std::string> variables = {}) {
  arguments.insert(arguments.begin(), build_folder() / "bin" / "blas_subject");
  variables.insert({{"TILEWRIGHT_FORWARD", "never"}, {"TILEWRIGHT_DEVICE", find_device("opencl_cpu")}});
  LoggedRun run = run_logged(arguments, variables);
  EXPECT_EQ(run.status, 0) << run.err;
  return run;
}

TEST(HostProgram, LeavesSmallCallsToTheHost) {
  const LoggedRun run = run_subject({"ones"}, {{"TILEWRIGHT_FORWARD", ""}});
  EXPECT_EQ(run.out, "5 ");
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(run.forwarded, ElementsAre(HasSubstr("too small")));
}

TEST(HostProgram, NeedsNoDeviceAndNoLog) {
  const TemporaryFolder no_drivers;
  std::map<std::string, std::string> variables = {
      {"OCL_ICD_VENDORS", no_drivers.path()}, {"CUDA_VISIBLE_DEVICES", "-1"}, {"TILEWRIGHT_DEVICE", ""}};
  const LoggedRun logged = run_subject({"ones"}, variables);
  EXPECT_EQ(logged.out, "5 ");
  EXPECT_THAT(logged.forwarded, ElementsAre(HasSubstr("no CUDA or OpenCL device")));

  variables["TILEWRIGHT_LOG"] = no_drivers.path() / "missing" / "log";
  const LoggedRun unlogged = run_subject({"ones"}, variables);
  EXPECT_EQ(unlogged.out, "5 ");
  EXPECT_THAT(unlogged.err, HasSubstr("cannot write the log"));
}

TEST(HostProgram, HearsOfABadSettingAndGoesOn) {
  const LoggedRun run = run_subject({"ones"}, {{"TILEWRIGHT_BLAS_MEMORY_MB", "lots"}});
  EXPECT_EQ(run.out, "5 ");
  EXPECT_THAT(run.err, HasSubstr("TILEWRIGHT_BLAS_MEMORY_MB is 'lots'"));
}

TEST(HostProgram, HasItsOwnXerblaCalledAndNothingWritten) {
  for (const char* forwarding : {"never", "auto"})
    EXPECT_EQ(run_subject({"illegal"}, {{"TILEWRIGHT_FORWARD", forwarding}}).out, "DGEMM 10 1000 ");
}

TEST(HostProgram, LivesByItsOwnLibrarysRulesWhereItHasNoXerbla) {
  const std::filesystem::path openblas = SYSTEM_LIBRARIES "/openblas-pthread";
  if (!exists(openblas)) GTEST_SKIP() << "no OpenBLAS";
  EXPECT_EQ(run_subject({"empty_b"}, {{"TILEWRIGHT_FORWARD", "auto"}, {"LD_LIBRARY_PATH", openblas}}).out,
            "0 ");
}

TEST(HostProgram, KeepsItsSignalHandlersAndMeetsNoTrap) {
  const LoggedRun run = run_subject({"traps"});
  EXPECT_EQ(run.out, "23 2 signals 1, others kept, traps kept");
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(run.taken, SizeIs(1));
  EXPECT_THAT(run.forwarded, ElementsAre(HasSubstr("a trap is on")));
}

TEST(HostProgram, GivesAForkedChildAHelperOfItsOwn) {
  const LoggedRun run = run_subject({"fork"});
  EXPECT_EQ(run.out, "5 6 7 ");
  EXPECT_THAT(run.taken, SizeIs(3));
}

TEST(HostProgram, MayCallFromManyThreads) {
  const LoggedRun run = run_subject({"threads"});
  EXPECT_EQ(run.out, "0 100 200 300 ");
  EXPECT_THAT(run.taken, SizeIs(80));
}

TEST(HostProgram, HasRenamedSymbolsServedOrForwardedToItsOwnLibrary) {
  const std::string module = build_folder() / "lib" / "libblas_renamed.so";
  EXPECT_EQ(run_subject({"module", module, "multiply"}).out, "40 46");
  EXPECT_EQ(run_subject({"module", module, "multiply"}, {{"TILEWRIGHT_FORWARD", "auto"}}).out, "-1 -1");
}

// The device writes some of the four tiles, and the library has no Fortran routines to be given the others.
TEST(HostProgram, StartsAgainOnALibraryWithCblasAlone) {
  const LoggedRun run = run_subject({"module", build_folder() / "lib" / "libblas_renamed.so", "accumulate"},
                                    {{"TILEWRIGHT_BLAS_MEMORY_MB", "1"},
                                     {"OMP_NUM_THREADS", "1"},
                                     {"OPENCL_LAYERS", build_folder() / "lib" / "libfaulty_layer.so"},
                                     {"LAUNCHES_LEFT", "2"}});
  EXPECT_EQ(run.out, "999 999");
}

// One mebibyte makes nine tiles of 64 by 64, which take 27 launches for the product and 18 for the solve.
TEST(HostProgram, GetsTheRightResultWhereverTheDeviceFails) {
  for (const auto& [scenario, expected] :
       {std::pair{"failing_dgemm", "1192 5 "}, {"failing_dtrsm", "2 5 "}}) {
    for (const char* launches : {"0", "8", "17"}) {
      const LoggedRun run =
          run_subject({scenario}, {{"TILEWRIGHT_BLAS_MEMORY_MB", "1"},
                                   {"OPENCL_LAYERS", build_folder() / "lib" / "libfaulty_layer.so"},
                                   {"LAUNCHES_LEFT", launches}});
      EXPECT_EQ(run.out, expected) << scenario << " after " << launches;
      EXPECT_THAT(run.err, HasSubstr("the host's BLAS takes over"));
      EXPECT_THAT(run.taken, IsEmpty());
      EXPECT_THAT(run.forwarded, SizeIs(2));
    }
  }
}

}  // namespace
}  // namespace tw::test
