// A program that makes a call on host memory behaves as it does alone, whether or not the call is taken.

#include "undisturbed.hpp"

namespace tw::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::SizeIs;

/// The parameter is TILEWRIGHT_FORWARD.
class Undisturbed : public testing::TestWithParam<std::string> {
 protected:
  LoggedRun run(const std::vector<std::string>& scenario, Variables variables = {}) const {
    variables["TILEWRIGHT_FORWARD"] = GetParam();
    return run_undisturbed(scenario, variables);
  }

  /// Expects that output, and under `never` that so many calls were taken.
  void expect(const std::vector<std::string>& scenario, const std::string& output, std::size_t taken,
              const Variables& variables = {}) const {
    const LoggedRun done = run(scenario, variables);
    EXPECT_EQ(done.out, output) << done.err;
    EXPECT_THAT(done.taken, SizeIs(takes_all() ? taken : 0)) << done.err;
  }

  bool takes_all() const { return GetParam() == "never"; }
  /// So that the compiler and the linker have to run.
  Variables with_nothing_compiled() const {
    return {{"POCL_CACHE_DIR", folder_.path() / "pocl"}, {"TILEWRIGHT_STORE", folder_.path() / "store.db"}};
  }

  TemporaryFolder folder_;
};

TEST_P(Undisturbed, HasNoDriverInItsProcess) { expect({"drivers"}, "300 ", 1); }

TEST_P(Undisturbed, HasAHelperOnlyOnceACallIsTaken) {
  expect({"helper"}, takes_all() ? "300 helper" : "300 alone", 1);
}

TEST_P(Undisturbed, OnASmallStack) { expect({"small_stack"}, "300 ", 1); }

TEST_P(Undisturbed, WithSigchldIgnored) { expect({"sigchld_ignored"}, "300 ", 1, with_nothing_compiled()); }

TEST_P(Undisturbed, WithNoLinkerOnItsPath) { expect({"no_linker"}, "300 ", 1, with_nothing_compiled()); }

TEST_P(Undisturbed, UnderALimitOnFileSizes) {
  EXPECT_EQ(run({"small_files"}, with_nothing_compiled()).out, "300 ");
}

TEST_P(Undisturbed, IsCancelledOnlyAtItsOwnCancellationPoint) {
  expect({"cancelled"}, "300 cancelled 300 ", 2);
}

TEST_P(Undisturbed, MayBeCancelledAsynchronously) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "a sanitizer adds clean-ups to the entry points, which can then be unwound only at a call";
#endif
  EXPECT_EQ(run({"cancelled_async"}, {{"TILEWRIGHT_LOG", ""}}).out, "300 300 ");
}

TEST_P(Undisturbed, SeesNoChildSignalOrDescriptorEvenAsASubreaper) {
  for (const char* is_subreaper : {"0", "1"})
    expect({"traces", is_subreaper}, "300 pipe ends, children none, events 0, descriptors kept", 1);
}

TEST_P(Undisturbed, MayCloseEveryDescriptor) {
  const LoggedRun done = run({"closing_descriptors"}, {{"TILEWRIGHT_LOG", ""}});
  EXPECT_EQ(done.out, "300 300 ");
  EXPECT_THAT(done.err, HasSubstr(takes_all() ? "2 calls taken" : "2 forwarded"));
}

TEST_P(Undisturbed, KeepsItsSignalsToItself) { expect({"signals"}, "300 300 1", 2); }

TEST_P(Undisturbed, LeavesNoHelperBehind) {
  expect({"endings"}, takes_all() ? "300 ends 300 ends 300 ends " : "300 none 300 none 300 none ", 3);
}

TEST_P(Undisturbed, ForksAChildThatUsesOpenCl) { expect({"fork_to_opencl"}, "300 child 0", 1); }

TEST_P(Undisturbed, KeepsToItsThreadLimit) {
  expect({"cores"}, "700 one core", 11,
         {{"OMP_NUM_THREADS", "1"}, {"OPENBLAS_NUM_THREADS", "1"}, {"LD_LIBRARY_PATH", ""}});
}

TEST_P(Undisturbed, KeepsItsRoundingMode) {
  const LoggedRun done = run({"upward"});
  EXPECT_EQ(done.out, "1.0000000000000002 kept");
  EXPECT_THAT(done.forwarded, Contains(HasSubstr("another rounding mode")));
}

// One mebibyte makes 25 tiles, of which the last overflows.
TEST_P(Undisturbed, SeesTheFlagOfAnOverflowAndNoOther) {
  expect({"flags"}, "300 flags clear, flags overflow, 301 inf", 1, {{"TILEWRIGHT_BLAS_MEMORY_MB", "1"}});
}

// A launch would fail, and that would be said.
TEST_P(Undisturbed, PaysForNoKernelWhereAnInputIsNotFinite) {
  const LoggedRun done = run({"infinity"}, {{"OPENCL_LAYERS", build_folder() / "lib" / "libfaulty_layer.so"},
                                            {"LAUNCHES_LEFT", "0"}});
  EXPECT_EQ(done.out, "nan, invalid");
  EXPECT_THAT(done.forwarded, Contains(HasSubstr(takes_all() ? "not finite" : "not tuned")));
  EXPECT_THAT(done.err, testing::Not(HasSubstr("takes over")));
}

TEST_P(Undisturbed, IsTrappedByAnOverflowAndNothingElse) { expect({"traps"}, "300 trapped", 0); }

TEST_P(Undisturbed, GetsTheSameBitsEveryTime) {
  const std::string first = run({"bits"}).out;
  for (int again = 0; again < 2; ++again) expect({"bits"}, first, 1);
}

INSTANTIATE_TEST_SUITE_P(, Undisturbed, testing::Values("auto", "never"),
                         [](const auto& test) { return test.param; });

class UndisturbedOnCuda : public Undisturbed {
 protected:
  void SetUp() override {
    on_gpu_["TILEWRIGHT_DEVICE"] = find_device("cuda");
    if (on_gpu_["TILEWRIGHT_DEVICE"].empty()) GTEST_SKIP() << "this machine has no cuda device";
  }

  Variables on_gpu_;
};

TEST_P(UndisturbedOnCuda, HasNoDriverInItsProcess) { expect({"drivers"}, "300 ", 1, on_gpu_); }

TEST_P(UndisturbedOnCuda, ForksAChildThatUsesCuda) { expect({"fork_to_cuda"}, "300 child 0", 1, on_gpu_); }

TEST_P(UndisturbedOnCuda, MayHideTheGpusLater) { expect({"hiding_gpus"}, "300 gpus 0", 1, on_gpu_); }

TEST_P(UndisturbedOnCuda, CapturesAGraphInGlobalMode) {
  expect({"capture"}, "begun 0, 300 ended 0", 1, on_gpu_);
}

INSTANTIATE_TEST_SUITE_P(, UndisturbedOnCuda, testing::Values("auto", "never"),
                         [](const auto& test) { return test.param; });

/// One mebibyte makes sixteen tiles of each call.
void expect_to_survive_kills(int kills) {
  const LoggedRun run =
      run_undisturbed({"killing", std::to_string(kills)},
                      {{"TILEWRIGHT_FORWARD", "never"}, {"TILEWRIGHT_BLAS_MEMORY_MB", "1"}});
  EXPECT_EQ(run.out, "0 wrong");
  EXPECT_GE(run.forwarded.size(), 2 * kills);
  EXPECT_THAT(run.forwarded, Each(HasSubstr("the device failed")));
}

TEST(LostHelper, IsKilledAtRandomMoments) { expect_to_survive_kills(8); }

TEST(LostHelperThorough, IsKilledAtRandomMoments) { expect_to_survive_kills(200); }

TEST(LostHelper, IsStopped) {
  const LoggedRun run = run_undisturbed({"stopping"}, {{"TILEWRIGHT_FORWARD", "never"}});
  EXPECT_EQ(run.out, "300 right");
  EXPECT_THAT(run.err, HasSubstr("the helper process has hung"));
}

TEST(LostHelperThorough, HangsInItsDriver) {
  const TemporaryFolder folder;
  std::map<std::string, std::string> variables = {{"TILEWRIGHT_FORWARD", "never"},
                                                  {"TILEWRIGHT_STORE", folder.path() / "store.db"}};
  // Else it would hang in the test at first use, which has a time limit of its own.
  ASSERT_THAT(run_undisturbed({"plain"}, variables).taken, SizeIs(1));
  variables.insert({{"OPENCL_LAYERS", build_folder() / "lib" / "libfaulty_layer.so"},
                    {"LAUNCHES_LEFT", "0"},
                    {"HANGS", "1"}});
  const LoggedRun run = run_undisturbed({"plain"}, variables);
  EXPECT_EQ(run.out, "300 ");
  EXPECT_THAT(run.err, HasSubstr("the helper process has hung"));
}

TEST(HelperWarningSlow, OfAWrongKernelReachesTheProgram) {
  const TemporaryFolder folder;
  const LoggedRun run =
      run_undisturbed({"plain"}, {{"TILEWRIGHT_FORWARD", "never"},
                                  {"TILEWRIGHT_STORE", folder.path() / "store.db"},
                                  {"OPENCL_LAYERS", build_folder() / "lib" / "libfaulty_layer.so"},
                                  {"LAUNCHES_LEFT", "0"},
                                  {"SKIPS", "1"}});
  EXPECT_EQ(run.out, "300 ");
  EXPECT_THAT(run.taken, SizeIs(1));
  EXPECT_THAT(run.err, testing::ContainsRegex("tilewright: warning: a kernel of .* is wrong"));
}

TEST(LostHelper, CannotStart) {
  // The leak checker would need a descriptor too.
  const LoggedRun run = run_undisturbed(
      {"no_descriptors"}, {{"TILEWRIGHT_FORWARD", "never"}, {"ASAN_OPTIONS", "detect_leaks=0"}});
  EXPECT_EQ(run.out, "300 ");
  EXPECT_THAT(run.err, HasSubstr("cannot start"));
}

}  // namespace
}  // namespace tw::test
