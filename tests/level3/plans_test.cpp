#include <cmath>

#include "fixture.hpp"
#include "measure/trial.hpp"
#include "opencl/described.hpp"
#include "problem/columns.hpp"

namespace tw::test {
namespace {

Problem random_routine(std::mt19937& random) {
  const auto size = [&] {
    return static_cast<Index>(std::exp2(std::uniform_real_distribution(0.0, 11.0)(random)));
  };
  Problem p{.op = static_cast<Op>(2 + random() % 9),
            .type = kBlasTypes[random() % 4],
            .trans_a = static_cast<Trans>(random() % 2),
            .side = static_cast<Side>(random() % 2),
            .uplo = static_cast<Uplo>(random() % 2),
            .m = size(),
            .n = size(),
            .k = size() - 1,
            .batch = random() % 2 == 0 ? 1 : size(),
            .indirect = random() % 4 == 0};
  if (p.op == Op::hemm || p.op == Op::herk || p.op == Op::her2k) {
    p.type = is_double(p.type) ? Type::c64 : Type::c32;
    if (p.trans_a == Trans::t) p.trans_a = Trans::c;
  }
  return normalized(p);
}

/// The least that OpenCL promises of local memory, and small work-groups.
DeviceInfo modest_gpu() {
  DeviceInfo gpu = described_device("sm_80");
  gpu.backend = Backend::opencl;
  gpu.sm = 0;
  gpu.max_block_threads = 64;
  gpu.shared_bytes = gpu.unit_shared_bytes = 32 * kKiB;
  return gpu;
}

TEST(Level3Plans, SlowEveryRoutineHasAPlanWithinTheLimitsOfAnyDevice) {
  std::mt19937 random(3);
  for (const DeviceInfo& device :
       {described_device("sm_90a"), described_device("sm_80"), modest_gpu(), avx2()}) {
    Selector selector(device, std::make_shared<Catalog>());
    for (int round = 0; round < 60; ++round) {
      const Problem problem = random_routine(random);
      const Index limit = std::array{Index{0}, kMiB, kDefaultScratchLimit}[round % 3];
      const Schedule schedule = selector.schedule(problem, selector.select(problem, limit).candidate, limit);
      SCOPED_TRACE(describe(problem));
      EXPECT_LE(schedule.scratch_bytes, limit);
      for (const Launch& launch : schedule.launches) {
        ASSERT_TRUE(launch.blocks > 0 && launch.threads <= device.max_block_threads &&
                    launch.shared_bytes <= device.shared_bytes);
      }
    }
  }
}

TEST(Level3Plans, EachKindOfSolveGetsItsFamily) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  const auto chosen = [&](const std::string& sizes) {
    return selector.select(from_key("op=trsm type=f64 " + sizes), kDefaultScratchLimit)
        .candidate.family->name();
  };
  EXPECT_EQ(chosen("m=10000 n=10"), "triangle_chain");
  EXPECT_EQ(chosen("m=10000 n=10000"), "recursive");
  EXPECT_EQ(chosen("m=30 n=30 batch=50000"), "triangle_small");
}

class Batches : public Level3Test {};

TEST_P(Batches, SlowEveryFormIsRightWithAndWithoutScratch) {
  for (const Index limit : {Index{0}, kDefaultScratchLimit}) {
    Handle handle(device_, catalog_, limit);
    for (const std::string routine : {"op=trsm m=300 n=5", "op=trsm m=7 n=3", "op=trmm side=R m=5 n=150",
                                      "op=trtri n=140", "op=symm m=140 n=9", "op=syr2k n=20 k=9"}) {
      for (const std::string form : {"align_a=4", "indirect=1 align_a=4 align_b=4 align_c=4", "stride_a=0"}) {
        if (form == "stride_a=0" && routine.starts_with("op=trtri")) continue;
        const Problem problem = from_key(std::string(routine).append(" batch=3 ").append(form));
        const Candidate candidate = handle.select(problem).candidate;
        EXPECT_EQ(
            Trial(handle, problem).check(contestant_of(handle.load(handle.schedule(problem, candidate)))),
            std::nullopt)
            << describe(problem) << " on " << candidate.text();
      }
    }
  }
}

TEST_P(Batches, ThoroughTrianglesOfSeveralBandsOfTilesAreCovered) {
  std::vector<std::string> kernels = {"tiled", "tiled:tile_m=16,tile_n=32"};
  if (device_->info().backend == Backend::cuda)
    kernels.emplace_back("mma:tile_m=32,tile_n=16,warps_m=1,warps_n=1,slices=2");
  for (const char* key :
       {"op=gemmt uplo=L n=611 k=40 trans_b=T batch=2", "op=gemmt uplo=U n=290 k=40 trans_b=T batch=3"}) {
    const Problem problem = from_key(key);
    Trial trial(*handle_, problem);
    for (const std::string& kernel : kernels) {
      const Schedule schedule = handle_->schedule(problem, Candidate::parse(kernel));
      EXPECT_EQ(trial.check(contestant_of(handle_->load(schedule))), std::nullopt) << key << " on " << kernel;
    }
  }
}

TW_ON_EVERY_DEVICE(Batches);

TEST(CholeskyExample, ThoroughFactorsWithASmallResidual) {
  const Outcome outcome = run_program({build_folder() / "bin" / "example_cholesky", "150"});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_TRUE(outcome.out.ends_with(", ok\n")) << outcome.out;
}

}  // namespace
}  // namespace tw::test
