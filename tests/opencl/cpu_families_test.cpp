#include <fmt/core.h>

#include <random>

#include "measure/trial.hpp"
#include "opencl/described.hpp"
#include "problem/columns.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

/// Plans for a described CPU, and runs on the real one.
class CpuKernelsSlow : public DeviceTest {
 protected:
  void expect_right(const DeviceInfo& cpu, const std::string& key, const std::string& candidate) {
    if (!handle_) handle_.emplace(device_, std::make_shared<Catalog>());
    const Problem problem = from_key(key);
    Selector selector(cpu, std::make_shared<Catalog>());
    Schedule schedule = selector.schedule(problem, Candidate::parse(candidate), kDefaultScratchLimit);
    EXPECT_EQ(Trial(*handle_, problem).check(contestant_of(handle_->load(std::move(schedule)))), std::nullopt)
        << key << " on " << candidate;
  }

  int draw(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

  /// One kernel on many sizes, blocks and slices.
  void expect_packed_right(const DeviceInfo& cpu, const std::string& kind, int vectors, int rows,
                           int columns) {
    for (int round = 0; round < 8; ++round) {
      const int n = draw(1, 5 * columns + 20);
      const int m = kind.find("gemmt") == std::string::npos ? draw(1, 5 * rows) : n;
      expect_right(cpu, fmt::format("{} m={} n={} k={} batch={}", kind, m, n, draw(1, 100), draw(1, 2)),
                   fmt::format("cpu_packed:vectors={},columns={},block_m={},block_n={},block_k={}", vectors,
                               columns, rows * draw(1, 3), columns * draw(1, 4), draw(1, 70)));
    }
  }

  void expect_trsm_right(const DeviceInfo& cpu, const std::string& kind, int rows, int columns) {
    for (int round = 0; round < 8; ++round) {
      expect_right(cpu,
                   fmt::format("op=trsm {} m={} n={} batch={}", kind, draw(1, 70), draw(1, 70), draw(1, 2)),
                   fmt::format("cpu_trsm:vectors=2,columns={},block={}", columns, rows * draw(1, 3)));
    }
  }

 private:
  std::optional<Handle> handle_;
  std::mt19937 random_{7};
};

TEST_P(CpuKernelsSlow, PackedGemmIsRightForEveryVectorWidth) {
  expect_packed_right(avx512(), "type=f32 trans_a=T trans_b=T", 2, 32, 12);
  expect_packed_right(avx2(), "type=c32 trans_a=C trans_b=C", 2, 8, 3);
  expect_packed_right(neon(), "type=c64 trans_b=C", 4, 4, 3);
  expect_packed_right(neon(), "op=gemmt type=f64 uplo=U trans_a=T", 3, 6, 8);
}

TEST_P(CpuKernelsSlow, PackedGemmWidensNarrowTypes) {
  expect_packed_right(avx2(), "type=f16 bias=1 activation=relu", 1, 8, 4);
  expect_packed_right(avx512(), "type=e4m3 trans_b=T bias=1 activation=gelu", 1, 16, 4);
  expect_packed_right(neon(), "type=i8 trans_a=T", 1, 4, 4);
}

TEST_P(CpuKernelsSlow, PackedGemmSplitsADeepSum) {
  for (const int slices : {2, 7})
    expect_right(avx2(), "trans_a=T m=19 n=7 k=3001", fmt::format("cpu_packed:slices={}", slices));
}

TEST_P(CpuKernelsSlow, SmallGemmOverlapsItsLastVector) {
  expect_right(avx2(), "type=f32 m=9 n=7 k=5 batch=70 lda=11 bias=1", "cpu_small:columns=4");
  expect_right(avx512(), "type=c64 trans_a=C trans_b=T m=3 n=2 k=3 batch=65", "cpu_small:columns=2");
  expect_right(neon(), "type=bf16 trans_a=T m=3 n=1 k=9 batch=64", "cpu_small:columns=1");
}

TEST_P(CpuKernelsSlow, TrsmSolvesInEveryDirection) {
  expect_trsm_right(avx512(), "type=f32 side=L uplo=L", 32, 12);
  expect_trsm_right(avx2(), "type=f64 side=L uplo=L trans_a=T diag=U", 8, 6);
  expect_trsm_right(avx2(), "type=c32 side=R uplo=U trans_a=C", 8, 3);
  expect_trsm_right(neon(), "type=f64 side=R uplo=U", 4, 8);
}

TW_ON_DEVICES(CpuKernelsSlow, "opencl_cpu");

Schedule favourite_schedule(const DeviceInfo& cpu, const std::string& key,
                            Index limit = kDefaultScratchLimit) {
  Selector selector(cpu, std::make_shared<Catalog>());
  const Problem problem = from_key(key);
  return selector.schedule(problem, selector.select(problem, limit).candidate, limit);
}

TEST(CpuPlanning, LargeProductsFillTheRegistersAndTheCores) {
  for (DeviceInfo cpu : {avx2(), avx512(), neon()}) {
    for (const int cores : {1, 2, 6, 16, 96}) {
      cpu.compute_units = cores;
      const Schedule schedule = favourite_schedule(cpu, "m=2000 n=2000 k=2000");
      ASSERT_EQ(schedule.launches.size(), 1);
      const auto& constants = schedule.launches[0].kernel.constants;
      EXPECT_EQ(std::stoi(constants.at("LANES")), cpu.vector_bytes / 4);
      EXPECT_EQ(std::stoi(constants.at("VECTORS")) * std::stoi(constants.at("TILE_N")),
                cpu.vector_registers * 3 / 4);
      EXPECT_GE(schedule.launches[0].blocks, cores * 7 / 8);
    }
  }
}

TEST(CpuPlanning, DeepSumsAreSplitOnlyWhereScratchAllows) {
  const std::string deep = "trans_a=T m=24 n=24 k=500000";
  EXPECT_EQ(favourite_schedule(avx2(), deep).launches.size(), 2);
  const Schedule capped = favourite_schedule(avx2(), deep, 0);
  EXPECT_EQ(capped.scratch_bytes, 0);
  EXPECT_EQ(capped.launches.at(0).kernel.entry, "packed_gemm");
}

TEST(CpuPlanning, OnlyLargeBatchesGetAKernelOfTheirOwnSize) {
  EXPECT_EQ(favourite_schedule(avx2(), "m=7 n=7 k=7 batch=10000").launches.at(0).kernel.entry, "small_gemm");
  EXPECT_EQ(favourite_schedule(avx2(), "m=7 n=7 k=7 batch=50").launches.at(0).kernel.entry, "packed_gemm");
  EXPECT_EQ(favourite_schedule(avx2(), "m=7 n=7 k=7 batch=3").launches.at(0).kernel.entry, "direct_gemm");
}

TEST(CpuPlanning, PrivateMemoryKeepsToASmallStack) {
  DeviceInfo cpu = avx512();
  cpu.stack_bytes = 256 * kKiB;
  const Schedule schedule = favourite_schedule(cpu, "type=c64 m=900 n=900 k=900");
  EXPECT_LE(std::stoi(schedule.launches.at(0).kernel.constants.at("PRIVATE_BYTES")), cpu.stack_bytes / 4);
}

}  // namespace
}  // namespace tw::test
