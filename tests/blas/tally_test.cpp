#include "common/tally.hpp"

#include <thread>

#include "common/dropin.hpp"
#include "support/support.hpp"

namespace tw::dropin {
namespace {

TEST(Tally, CountsFromManyMappingsAndSaysWhatDidNotFit) {
  constexpr Index kShapes = 100'000;
  const Tally tally = Tally::create();
  EXPECT_FALSE(tally.was_joined());
  const auto count_up_to = [&](Index last) {
    const Tally joined = Tally::join(tally.id().c_str());
    for (Index m = 1; m <= last; ++m) joined.count_problem(Api::blas, kUsualDevice, {.m = m, .n = 2, .k = 3});
  };
  {
    const std::jthread other(count_up_to, 1000);
    count_up_to(kShapes);
  }
  const std::vector<TalliedProblem> problems = tally.problems();
  ASSERT_EQ(problems.size(), kShapes);
  for (const TalliedProblem& tallied : problems) ASSERT_EQ(tallied.calls, tallied.problem.m <= 1000 ? 2 : 1);
  EXPECT_EQ(tally.overflowed_calls(), 0);

  count_up_to(Tally::kMostProblems + 5);
  EXPECT_EQ(std::ssize(tally.problems()) + tally.overflowed_calls(), Tally::kMostProblems + 5);
  EXPECT_GE(tally.overflowed_calls(), 5);
}

TEST(Tally, LeavesOtherMemoryAlone) {
  const int segment = shmget(IPC_PRIVATE, 4096, 0600);
  const std::unique_ptr<char, decltype(&shmdt)> memory(static_cast<char*>(shmat(segment, nullptr, 0)), shmdt);
  shmctl(segment, IPC_RMID, nullptr);
  EXPECT_FALSE(Tally::join(std::to_string(segment).c_str()));
  EXPECT_EQ(std::string(memory.get(), 4096), std::string(4096, '\0'));
}

TEST(Ranks, TakeTheGpusInTurnAndPreferCuda) {
  const DeviceEntry cpu{"opencl:0", {.backend = Backend::opencl, .is_cpu = true}};
  const DeviceEntry opencl_gpu{"opencl:1", {.backend = Backend::opencl}};
  const std::vector<DeviceEntry> all = {
      {"cuda:0", {.backend = Backend::cuda}}, {"cuda:1", {.backend = Backend::cuda}}, cpu, opencl_gpu};
  EXPECT_EQ(device_for_rank(all, 1), "cuda:1");
  EXPECT_EQ(device_for_rank(all, 2), "cuda:0");
  EXPECT_EQ(device_for_rank({cpu, opencl_gpu}, 2), "opencl:1");
  EXPECT_EQ(device_for_rank({cpu}, 2), "");
}

TEST(Ranks, ComeFromTheInnermostLauncher) {
  setenv("SLURM_LOCALID", "0", 1);
  setenv("LOCAL_RANK", "3", 1);
  EXPECT_EQ(local_rank(), 3);
  unsetenv("LOCAL_RANK");
  unsetenv("SLURM_LOCALID");
}

}  // namespace
}  // namespace tw::dropin
