// The tuner from its command line, on a CPU, with the candidates of `planted/families.cpp`.
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "problem/columns.hpp"
#include "problem/json.hpp"
#include "problem/text.hpp"
#include "store/store.hpp"
#include "support/support.hpp"
#include "tune/budget.hpp"

namespace tw::test {
namespace {

class SlowTuner : public DeviceTest {
 protected:
  /// `sizes` has a line of `m,n,k` for each problem.
  void use_shapes(const std::string& sizes) {
    std::string rows = "trans_b,m,n,k\n";
    for (const std::string_view line : split(sizes, '\n')) rows.append("T,").append(line).append("\n");
    shapes_ = folder_.write("shapes.csv", rows);
  }

  std::vector<std::string> command(const std::string& letters,
                                   const std::vector<std::string>& arguments) const {
    std::vector<std::string> words = {"env",
                                      "PLANTED=" + letters,
                                      "PLANTED_SOURCE=" + source_,
                                      build_folder() / "bin" / "planted_tilewright",
                                      "--device",
                                      device_id_,
                                      "--store",
                                      store_.path()};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }

  Json run_json(const std::string& letters, std::vector<std::string> arguments, int status = 0) {
    arguments.insert(arguments.end(), {"--json", "-"});
    const Outcome outcome = run_program(command(letters, arguments));
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return Json::parse(outcome.out);
  }

  Json tune(const std::string& letters, std::vector<std::string> arguments = {}, int status = 0) {
    arguments.insert(arguments.begin(), {"tune", shapes_});
    return run_json(letters, arguments, status)["results"];
  }

  /// Sends `signal` once the store has `count` measurements, and returns the wait status.
  int tune_until(const std::string& letters, std::vector<std::string> arguments, Index count, int signal) {
    arguments.insert(arguments.begin(), {"tune", shapes_});
    std::vector<std::string> words = command(letters, arguments);
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    if (posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ) != 0) return -1;
    int status = 0;
    while (std::ssize(store_.measurements()) < count) {
      if (waitpid(child, &status, WNOHANG) == child) return status;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    kill(child, signal);
    waitpid(child, &status, 0);
    return status;
  }

  std::string outcome_of(int id) const {
    const std::vector<Measurement> all = store_.measurements();
    const auto found = std::ranges::find(all, "planted:id=" + std::to_string(id), &Measurement::candidate);
    return found == all.end() ? "none" : found->outcome;
  }

  TemporaryFolder folder_;
  Store store_{folder_.path() / "store.db"};
  std::string shapes_;
  std::string source_;
};
TW_ON_DEVICES(SlowTuner, "opencl_cpu");

TEST_P(SlowTuner, NeverStoresACandidateThatIsWrongAtTheEdges) {
  use_shapes("129,127,3");
  EXPECT_EQ(tune("ws")[0]["kernel"], "planted:id=1");
  EXPECT_EQ(outcome_of(0), "wrong");
}

TEST_P(SlowTuner, SaysSoWhenNoCandidateIsRight) {
  use_shapes("129,127,3");
  EXPECT_EQ(tune("ww", {}, 1)[0]["status"], "failed");
  EXPECT_TRUE(store_.winners().empty());
  EXPECT_TRUE(store_.binaries().empty());
}

TEST_P(SlowTuner, SurvivesAHangACrashAndBeingKilled) {
  use_shapes("40,40,8");
  const std::string letters = "sshsscssssssssssssfs";
  const std::vector<std::string> arguments = {"--time-limit", "2"};
  ASSERT_TRUE(WIFSIGNALED(tune_until(letters, arguments, 12, SIGKILL)));
  const std::vector<Measurement> before = store_.measurements();

  const Json result = tune(letters, arguments)[0];
  EXPECT_EQ(result["measured"], 20 - before.size());
  EXPECT_EQ(result["kernel"], "planted:id=18");
  EXPECT_EQ(outcome_of(2), "hung");
  EXPECT_EQ(outcome_of(5), "crashed");
  const Records after = store_.records();
  for (const Measurement& earlier : before) EXPECT_EQ(std::ranges::count(after.measurements, earlier), 1);

  EXPECT_EQ(tune(letters, arguments)[0]["measured"], 0);
  EXPECT_EQ(store_.records(), after);
}

TEST_P(SlowTuner, CtrlCBlamesNoCandidate) {
  use_shapes("40,40,8");
  const int status = tune_until("fh", {"--time-limit", "300"}, 1, SIGINT);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
  EXPECT_EQ(outcome_of(1), "none");
}

TEST_P(SlowTuner, KeepsToItsBudget) {
  use_shapes("8,8,8");
  tune("f");  // compiles the kernel, which a busy machine may not do in 3 s
  use_shapes("40,40,8");
  const double start_s = clock_seconds();
  const Json result = tune("Sf" + std::string(498, 'S'), {"--budget", "3", "--candidates", "500"})[0];
  EXPECT_LT(clock_seconds() - start_s, 8);
  EXPECT_LT(result["measured"], 500);
  EXPECT_EQ(result["kernel"], "planted:id=1");
}

TEST_P(SlowTuner, ANewProcessGetsEachShapesOwnWinnerAndCompilesNothing) {
  use_shapes("24,2000,40");
  tune("Sf");
  use_shapes("768,768,768");
  tune("f");
  use_shapes("24,2000,40\n768,768,768");
  const Json results = run_json("ff", {"explain", shapes_})["results"];
  EXPECT_EQ(results[0]["kernel"], "planted:id=1");
  EXPECT_EQ(results[1]["kernel"], "planted:id=0");
  EXPECT_EQ(results[1]["source"], "tuned");
  EXPECT_EQ(run_json("ff", {"store", "refresh"})["current"], 2);
}

TEST_P(SlowTuner, StaleWinnersAreRebuiltAndRechecked) {
  use_shapes("40,40,8");
  tune("fs");
  const Records before = store_.records();
  source_ = "2";
  EXPECT_EQ(run_program(command("fs", {"refresh", shapes_ + ".nvrtc", "--skip-stale"})).status, 0);
  EXPECT_EQ(store_.winners(), before.winners);
  EXPECT_EQ(run_json("fs", {"store", "refresh"})["renewed"], 1);
  EXPECT_NE(store_.winners()[0].fingerprint, before.winners[0].fingerprint);
  EXPECT_EQ(store_.measurements(), before.measurements);
  EXPECT_EQ(store_.binaries().size(), 2);
  EXPECT_EQ(run_json("fs", {"store", "prune"})["binaries"], 1);

  source_ = "";  // and this release has a bug
  EXPECT_EQ(run_json("ws", {"store", "refresh"})["dropped"], 1);
  EXPECT_TRUE(store_.winners().empty());
}

TEST_P(SlowTuner, ATooLargeProblemDoesNotStopTheOthers) {
  use_shapes("2000000,2000000,8\n0,8,8\n40,40,8");
  const Json results = tune("f", {}, 1);
  EXPECT_EQ(results[0]["status"], "failed");
  EXPECT_EQ(results[1]["status"], "empty");
  EXPECT_EQ(results[2]["status"], "tuned");
}

TEST_P(SlowTuner, ShardsMergeIntoAStoreWithEveryShape) {
  use_shapes("8,8,8\n9,8,8\n10,8,8\n11,8,8\n12,8,8");
  std::vector<std::string> merge = {"store", "merge"};
  for (const std::string shard : {"0", "1", "2", "3"}) {
    store_ = Store(merge.emplace_back(folder_.path() / shard));
    if (shard == "1") tune_until("fs", {"--shard", "1/4"}, 1, SIGKILL);
    EXPECT_EQ(tune("fs", {"--shard", shard + "/4"}).size(), shard == "0" ? 2 : 1);
  }
  store_ = Store(folder_.path() / "all.db");
  EXPECT_EQ(run_json("fs", merge)["winners"], 5);
}

TEST_P(SlowTuner, DevicesOfOneKindSplitTheShapes) {
  use_shapes("8,8,8\n9,8,8\n10,8,8");
  const Json results = tune("fs", {"--device", device_id_});
  ASSERT_EQ(results.size(), 3);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(results[i]["m"], 8 + i);
    EXPECT_EQ(results[i]["measured"], 2);
  }
}

TEST(TuneUsage, RefusesBadFlags) {
  const TemporaryFolder folder;
  const std::string shapes = folder.write("shapes.csv", "m,n,k\n1,1,1\n");
  for (const char* flag :
       {"--shard=4/4", "--shard=1", "--budget=0", "--budget=nan", "--candidates=0", "--time-limit=-1"})
    EXPECT_EQ(run_tilewright({"tune", shapes, flag}).status, 2) << flag;
}

}  // namespace
}  // namespace tw::test
