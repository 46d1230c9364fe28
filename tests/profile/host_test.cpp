// Running the program, annotations, OpenMP and the report's own robustness: all that needs no device.
#include <csignal>

#include "profile/symbols.hpp"
#include "profiled.hpp"

namespace tw::test {
namespace {

bool has_collector(const std::string& entry_point) {
  return mentions(read_file(build_folder() / "lib/libtilewright_profile.so"), entry_point);
}

TEST(ProfileCommand, PassesOnInputOutputAndStatus) {
  const Outcome outcome = run_program(
      {"sh", "-c", R"(echo in | "$0" profile -- sh -c 'cat; echo err >&2; exit 7')", subject("tilewright")});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "in\n");
  EXPECT_TRUE(outcome.err.starts_with("err\n")) << outcome.err;
}

TEST(ProfileCommand, PassesOnSignalsAndStillReports) {
  // The signal comes from a third process, as a batch system's would.
  const Profiled run({}, {"sh", "-c", "trap 'exit 9' TERM; (kill $PPID) & while :; do sleep 0.01; done"});
  EXPECT_EQ(run.status, 9);
  EXPECT_EQ(run.report["status"], 9);
  EXPECT_EQ(Profiled({}, {"sh", "-c", "kill -KILL $$"}).status, 128 + SIGKILL);
}

TEST(ProfileCommand, KeepsStandardOutputForJson) {
  const Outcome outcome = run_tilewright({"profile", "--json", "-", "--", "echo", "it's"});
  EXPECT_EQ(Json::parse(outcome.out)["program"], R"(echo 'it'\''s')");
  EXPECT_TRUE(outcome.err.starts_with("it's\n"));
}

TEST(ProfileCommand, RefusesBadUsageBeforeRunningOrOverwriting) {
  const TemporaryFolder folder;
  const std::string old_report = folder.write("old.json", "kept");
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"profile"}, "name a program"},
      {{"profile", "--json", old_report, "--", "no-such-program"}, "cannot run no-such-program"},
      {{"profile", "--trace", folder.path() / "no/trace.json", "--", "echo"}, "cannot write"},
      {{"profile", "--json", "-", "--trace", "-", "--", "echo"}, "a file each"},
      {{"profile", "--openmp", "intel", "--", "echo"}, "must be auto, llvm or own"},
      {{"devices", "--watch", "--interval", "0"}, "--interval is 0"}};
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = run_tilewright(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_TRUE(mentions(outcome.err, cause)) << outcome.err;
  }
  EXPECT_EQ(read_file(old_report), "kept");
}

TEST(ProfileCommand, FollowsChildrenAndCleansUp) {
  const TemporaryFolder folder;
  const Profiled run(
      {}, {"sh", "-c", R"("$0" itt a & "$0" itt a b; wait; exec "$0" itt a)", subject("host_subject")},
      {{"TMPDIR", folder.path()}});
  EXPECT_EQ(run.row("ranges", "a")["calls"], 3);
  EXPECT_EQ(run.row("ranges", "b")["calls"], 1);
  EXPECT_TRUE(is_empty(folder.path()));
}

TEST(ProfileCommand, LetsTheProgramRunOnWhenRecordsCannotBeWritten) {
  const Profiled run(
      {}, {"sh", "-c", R"(trap '' XFSZ; ulimit -f 1024; exec "$0" flood)", subject("host_subject")});
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(mentions(run.err, "recording stops")) << run.err;
  EXPECT_GT(run.row("ranges", "steady")["calls"], 10);
}

TEST(ProfileCommand, ListsAHostBlasCallsAndRunsNoKernelOfOurs) {
  const Profiled run({}, {subject("host_subject"), "blas"});
  EXPECT_EQ(run.status, 0);
  const Json& gemm = run.row("matrix_calls", "T", "trans_b");
  EXPECT_EQ(gemm["calls"], 4);
  EXPECT_NEAR(gemm["gflop_s"], 4 * 2 * 3 * 2 * 1 / gemm["total_us"].get<double>() / 1000, 1e-9);
  EXPECT_TRUE(run.report["kernels"].empty());
  EXPECT_EQ(run.events("matrix"), 4U);
  EXPECT_TRUE(Profiled({"--no-drop-ins"}, {subject("host_subject"), "blas"}).report["next"].is_null());
}

TEST(ProfileRanges, NamesStayText) {
  const std::string name = "\"},\\ </b>\n\x1b[2J é";
  const Profiled run({}, {subject("host_subject"), "itt", name, "\xff"});
  EXPECT_EQ(run.row("ranges", name)["calls"], 1);
  EXPECT_EQ(run.row("ranges", "\uFFFD")["calls"], 1);
  EXPECT_EQ(run.events("range"), 2U);
  EXPECT_TRUE(mentions(run.err, R"(\x0a\x1b[2J)")) << run.err;
}

TEST(ProfileRanges, EndlessNamesAreCappedButCountedSlow) {
  const Outcome outcome = run_tilewright({"profile", "--json", "-", "--", subject("host_subject"), "flood"});
  const Json report = Json::parse(outcome.out);
  std::map<std::string, int> calls;
  int total = 0;
  for (const Json& row : report["ranges"]) total += calls[row["name"]] = row["calls"];
  EXPECT_EQ(calls["steady"], 2000);
  EXPECT_GT(calls["(others)"], 0);
  EXPECT_EQ(total, 4000);
}

TEST(ProfileRanges, ComeFromNvtx) {
  if (!has_collector("InitializeInjectionNvtx2")) GTEST_SKIP() << "built without NVTX";
  const Profiled run({}, {subject("host_subject"), "nvtx"});
  EXPECT_EQ(run.report["ranges"].size(), 4U);
  for (const char* name : {"free", "outer", "wide", "registered"})
    EXPECT_EQ(run.row("ranges", name)["calls"], 1);
  EXPECT_GE(run.row("ranges", "outer")["total_us"], run.row("ranges", "wide")["total_us"]);
}

TEST(ProfileRanges, ComeFromIntelsIttLibrary) {
  if (!std::filesystem::exists(subject("gemm_itt"))) GTEST_SKIP() << "built without ittnotify";
  EXPECT_EQ(Profiled({}, {subject("gemm_itt")}).row("ranges", "multiply")["calls"], 5);
}

class ProfileOpenMp : public testing::Test {
  void SetUp() override {
    if (!has_collector("ompt_start_tool")) GTEST_SKIP() << "built without OMPT";
  }
};

TEST_F(ProfileOpenMp, NamesRegionsByTheirSource) {
  const Profiled run({}, {subject("gemm_openmp")},
                     {{"OMP_NUM_THREADS", "3"}, {"OMP_WAIT_POLICY", "passive"}});
  if (run.notes("is not installed")) GTEST_SKIP() << "no LLVM OpenMP runtime";
  EXPECT_EQ(run.out, "correct\n");
  ASSERT_EQ(run.report["openmp_regions"].size(), 1U) << run.err;
  const Json& region = run.report["openmp_regions"][0];
  EXPECT_EQ(region["calls"], 5);
  EXPECT_EQ(region["threads"], 3);
  EXPECT_TRUE(mentions(region["name"], "multiply") && mentions(region["name"], "gemm_openmp.cpp:")) << region;
}

TEST_F(ProfileOpenMp, CountsInlinedCopiesAsOneRegion) {
  const Profiled run({}, {subject("host_subject"), "inlined"}, {{"OMP_WAIT_POLICY", "passive"}});
  if (run.notes("is not installed")) GTEST_SKIP() << "no LLVM OpenMP runtime";
  EXPECT_EQ(run.report["openmp_regions"].at(0)["calls"], 2) << run.err;
}

TEST_F(ProfileOpenMp, MeasuresImbalanceBehindALaunchScript) {
  const Profiled run({"--openmp", "llvm"},
                     {"env", "OMP_WAIT_POLICY=passive", subject("host_subject"), "uneven"});
  if (run.notes("is not installed")) GTEST_SKIP() << "no LLVM OpenMP runtime";
  EXPECT_NEAR(run.report["openmp_regions"].at(0)["imbalance_percent"], 75, 15);  // one thread of four works
}

TEST_F(ProfileOpenMp, ShowsTargetRegionsAndTheirTransfers) {
  const Profiled run({}, {subject("host_subject"), "target"});
  EXPECT_EQ(run.report["target_regions"].at(0)["calls"], 1);
  EXPECT_EQ(run.row("transfers", "host to device")["bytes"], 4096);
  EXPECT_EQ(run.row("transfers", "device to host")["bytes"], 4096);
}

TEST(ProfileSymbols, AreDemangled) {
  EXPECT_EQ(profile::demangled("_Z4gemmPfi"), "gemm(float*, int)");
  EXPECT_EQ(profile::demangled("_ZTSZ4mainE5twice"), "main::twice");
  EXPECT_EQ(profile::demangled("i"), "i");
  EXPECT_EQ(profile::demangled("_Z!"), "_Z!");
}

TEST(ProfileSymbols, CommandLinesSurviveAShell) {
  EXPECT_EQ(profile::output_of({"printf", "[%s]", "", "a b", "$(x)", "it's", "*"}), "[][a b][$(x)][it's][*]");
  EXPECT_EQ(profile::output_of({"no-such-tool"}), std::nullopt);
}

}  // namespace
}  // namespace tw::test
