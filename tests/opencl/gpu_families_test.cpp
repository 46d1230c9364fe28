#include <fmt/core.h>

#include <algorithm>

#include "device/backends.hpp"
#include "measure/trial.hpp"
#include "opencl/described.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

Schedule schedule_on(const DeviceInfo& gpu, const std::string& key, const std::string& candidate = "") {
  Selector selector(gpu, std::make_shared<Catalog>());
  const Problem problem = from_key(key);
  return selector.schedule(problem,
                           candidate.empty() ? selector.select(problem, kDefaultScratchLimit).candidate
                                             : Candidate::parse(candidate),
                           kDefaultScratchLimit);
}

/// Plans for a GPU, and runs on a CPU.
class GpuKernelsSlow : public DeviceTest {};

TEST_P(GpuKernelsSlow, RowTriangleSolvesAndMultipliesInEveryDirection) {
  Handle handle(device_, std::make_shared<Catalog>());
  for (const char* op : {"trsm", "trmm"}) {
    for (const char* kind : {"m=64 n=5", "m=37 n=3 uplo=U diag=U batch=2", "m=7 n=50 side=R trans_a=T",
                             "m=2 n=17 side=R", "m=1 n=1 trans_a=T"}) {
      const std::string key = fmt::format("op={} {}", op, kind);
      Schedule schedule =
          schedule_on(nvidia_through_opencl("sm_90"), key, "triangle_rows:threads=64,columns=2");
      EXPECT_EQ(Trial(handle, from_key(key)).check(contestant_of(handle.load(std::move(schedule)))),
                std::nullopt)
          << key;
    }
  }
}

TW_ON_DEVICES(GpuKernelsSlow, "opencl_cpu");

// Only NVIDIA's driver builds the kernel as OpenCL C, but its dialect and its PTX are CUDA's too.
TEST(PtxMmaSlow, Assembles) {
  for (const auto& [sm, key] :
       {std::pair{90, "type=f32"}, {80, "type=f64 trans_a=T"}, {80, "type=f16 trans_b=T"}}) {
    std::unique_ptr<Compiler> compiler;
    try {
      compiler = cuda::make_compiler(sm);
      compiler->identity();
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
    const Schedule schedule =
        schedule_on(nvidia_through_opencl(fmt::format("sm_{}", sm)), fmt::format("{} m=99 n=99 k=99", key),
                    "ptx_mma:tile_m=32,tile_n=32");
    EXPECT_TRUE(compiler->compile(schedule.launches.at(0).kernel).starts_with("\177ELF")) << key;
  }
}

TEST(GpuPlanning, MatrixInstructionsAreForNvidiaAlone) {
  DeviceInfo gpu = nvidia_through_opencl("sm_90");
  const std::string large = "type=f64 m=3000 n=3000 k=3000";
  EXPECT_EQ(schedule_on(gpu, large).launches.at(0).kernel.entry, "ptx_mma_gemm");
  gpu.sm = 0;
  EXPECT_EQ(schedule_on(gpu, large).launches.at(0).kernel.entry, "tiled_gemm");
}

TEST(GpuPlanning, ALargeSolveTakesFewLaunches) {
  EXPECT_LE(schedule_on(nvidia_through_opencl("sm_90"), "op=trsm m=3000 n=20").launches.size(), 3000 / 32);
}

TEST(GpuPlanning, KeepsToTheLimitsOfASmallDevice) {
  DeviceInfo gpu = nvidia_through_opencl("sm_80");
  gpu.sm = 0;
  gpu.max_block_threads = 64;
  gpu.shared_bytes = gpu.unit_shared_bytes = 16 * kKiB;
  for (const char* key : {"m=3000 n=3000 k=3000", "trans_a=T m=20 n=20 k=500000", "m=500000 n=9 k=9",
                          "m=7 n=7 k=7 batch=9000", "op=trsm type=c64 m=900 n=70"}) {
    for (const Launch& launch : schedule_on(gpu, key).launches) EXPECT_LE(launch.threads, 64) << key;
  }
}

}  // namespace
}  // namespace tw::test
