#include "bench/helpers.hpp"

namespace tw::test {
namespace {

class Workloads : public DeviceTest {};

TEST_P(Workloads, SlowAreRightInOpenMpAndOnTheDevice) {
  const Outcome outcome = run_tilewright({"bench", "--workloads", "--device", device_id_, "--analysis",
                                          "check", "--implementation", "openmp,device", "--json", "-"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json results = results_of(outcome);
  EXPECT_EQ(results.size(), 18U);
  for (const Json& result : results)
    EXPECT_TRUE(result["correct"] == true || result["implementation"] == "openmp") << result;
}

TW_ON_EVERY_DEVICE(Workloads);

class UserWorkloads : public testing::Test {
 protected:
  Outcome run(const std::string& workload, const std::string& manifest, std::vector<std::string> flags = {}) {
    std::filesystem::create_directories(folder_.path() / workload);
    folder_.write(workload + "/workload.yaml", manifest);
    flags.insert(flags.begin(), {"bench", "--workloads", "--workload-dir", folder_.path(), "--workload",
                                 workload, "--json", "-", "--store", folder_.path() / "store.db"});
    return run_tilewright(flags);
  }

  TemporaryFolder folder_;
};

// Four letters are an f32: "aaaa" and "baaa" differ in the last bit.
constexpr const char* kLetters = R"(
sizes: {S: {length: 4}}
tolerance: {f32: 1.0e-6}
reference:
  run: [sh, -c, 'printf aaaa | tee $WORKLOAD_INPUTS/x.bin > $WORKLOAD_OUTPUTS/y.bin']
implementations:
  crash: {run: [sh, -c, 'kill -KILL $$']}
  hang: {run: [sleep, 60]}
  wrong: {run: [sh, -c, 'cd $WORKLOAD_OUTPUTS; printf aaab > y.bin; echo 1 > times.txt']}
  nan: {run: [sh, -c, 'cd $WORKLOAD_OUTPUTS; printf "\377\377\377\377" > y.bin; echo 1 > times.txt']}
  silent: {run: ["true"]}
  missing: {run: [tilewright-no-such-tool], needs: a tool}
  unbuilt: {build: ["false"], run: ["true"]}
  close:
    build: [sh, -c, 'printf baaa > {build}/y.bin']
    run: [sh, -c, 'cd $WORKLOAD_OUTPUTS; cp {build}/y.bin .; echo 9 1 ${MIDDLE:-2} > times.txt']
)";

TEST_F(UserWorkloads, RecordEachKindOfFailureAndGoOn) {
  const Outcome outcome = run("letters", kLetters, {"--timeout", "3"});
  EXPECT_EQ(outcome.status, 1);
  std::string statuses;
  for (const Json& result : results_of(outcome)) {
    statuses += result["status"].get<std::string>() + ' ';
    EXPECT_EQ(result["correct"], result["status"] == "skipped" ? Json() : Json(result["status"] == "ok"));
    EXPECT_EQ(result["us"], result["status"] == "ok" ? Json(2) : Json());
  }
  EXPECT_EQ(statuses, "failed timeout wrong wrong wrong skipped failed ok ");
  EXPECT_TRUE(mentions(outcome.err, "it needs a tool"));
  EXPECT_TRUE(
      mentions(run_tilewright({"bench", "--runs", "--store", folder_.path() / "store.db"}).out, "workloads"));
}

TEST_F(UserWorkloads, RunUnderAWrapper) {
  const Outcome outcome = run("letters", kLetters, {"--implementation", "close", "--wrap", "env 'MIDDLE=5'"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(results_of(outcome)[0]["us"], 5);
}

TEST_F(UserWorkloads, CatchAWrongImplementationOfAShippedOne) {
  const Outcome outcome = run("kmeans", R"(
implementations:
  hasty:
    run: [env, "WORKLOAD_PARAMETERS=points=4096,iterations=9", "{common}/native", kmeans, reference, "{folder}"]
)",
                              {"--implementation", "hasty"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(results_of(outcome)[0]["error"], "of centroids.bin is")) << outcome.err;
}

TEST_F(UserWorkloads, WithABadManifestAreRefused) {
  for (const char* manifest : {"", "sizes: [", "sizes: {S: {n: 1}}", "colour: red", "sizes: {S: {n: many}}",
                               "implementations: {mine: standard}", "implementations: {mine: {run: a b}}"}) {
    const Outcome outcome = run("mine", manifest);
    EXPECT_EQ(outcome.status, 2) << manifest;
    EXPECT_TRUE(mentions(outcome.err, "mine/workload.yaml")) << outcome.err;
  }
}

}  // namespace
}  // namespace tw::test
