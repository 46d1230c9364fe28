#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "runtime/selector.hpp"

// Planning against described GPUs, which needs no device.
namespace tw {
namespace {

Selector described_selector(std::string_view architecture = "sm_90a") {
  return {described_device(architecture), std::make_shared<Catalog>()};
}

std::string_view chosen_family(const std::string& key, std::string_view architecture = "sm_90a") {
  return described_selector(architecture)
      .select(from_key(key), kDefaultScratchLimit)
      .candidate.family->name();
}

Problem random_gemm(std::mt19937& random) {
  const auto pick = [&](auto choices) { return choices[random() % choices.size()]; };
  const auto size = [&] {
    const auto any = static_cast<Index>(std::exp2(std::uniform_real_distribution(0.0, 16.0)(random)));
    return random() % 2 == 0 ? any : round_up(any, 16);
  };
  Problem p{.type = pick(std::array{Type::f16, Type::bf16, Type::tf32, Type::f32, Type::f64, Type::c32,
                                    Type::c64, Type::i8, Type::e4m3}),
            .trans_a = pick(std::array{Trans::n, Trans::t}),
            .trans_b = pick(std::array{Trans::n, Trans::t}),
            .m = size(),
            .n = size(),
            .k = size(),
            .batch = pick(std::array<Index, 4>{1, 1, 3, 200})};
  p.indirect = p.batch > 1 && random() % 3 == 0;
  p.math = pick(std::array{Math::full, Math::split});
  return normalized(p);
}

void expect_launchable(const Schedule& schedule, const DeviceInfo& device, Index scratch_limit) {
  EXPECT_LE(schedule.scratch_bytes, scratch_limit);
  for (const Launch& launch : schedule.launches) {
    EXPECT_TRUE(launch.blocks > 0 && launch.blocks <= kMaxSize && launch.blocks % launch.cluster == 0);
    EXPECT_LE(launch.threads, device.max_block_threads);
    EXPECT_LE(launch.shared_bytes, device.shared_bytes);
    for (const Argument& argument : launch.arguments) {
      const auto* map = std::get_if<TensorMapArgument>(&argument);
      if (map == nullptr) continue;
      EXPECT_EQ((map->view.offset | map->stride_bytes[0] | map->stride_bytes[1]) % 16, 0);
      EXPECT_LE(std::max(map->box[0], map->box[1]), 256);
    }
  }
}

TEST(Planning, EveryGemmHasALaunchablePlanUnderAnyScratchLimit) {
  std::mt19937 random(1);
  for (const char* architecture : {"sm_90a", "sm_80"}) {
    Selector selector = described_selector(architecture);
    for (int round = 0; round < 60; ++round) {
      const Problem problem = random_gemm(random);
      for (const Index limit : {Index{0}, 8 * kMiB, kDefaultScratchLimit}) {
        const Candidate candidate = selector.select(problem, limit).candidate;
        SCOPED_TRACE(describe(problem) + " " + candidate.text());
        EXPECT_EQ(Candidate::parse(candidate.text()), candidate);
        expect_launchable(selector.schedule(problem, candidate, limit), described_device(architecture),
                          limit);
      }
    }
  }
}

TEST(Planning, EachKindOfShapeGetsItsFamily) {
  EXPECT_EQ(chosen_family("type=bf16 trans_a=T m=3072 n=5120 k=2048"), "hopper");
  EXPECT_EQ(chosen_family("type=bf16 trans_a=T m=5120 n=3 k=5120"), "hopper");
  EXPECT_EQ(chosen_family("type=bf16 trans_a=T m=3072 n=5120 k=2048", "sm_80"), "mma");
  EXPECT_EQ(chosen_family("type=f16 m=3001 n=3001 k=3001"), "repack");
  EXPECT_EQ(chosen_family("type=i8 m=3072 n=3072 k=3072"), "repack");
  EXPECT_EQ(chosen_family("type=f64 m=3000 n=3000 k=3000"), "tma_mma");
  EXPECT_EQ(chosen_family("type=f64 m=3001 n=3000 k=3000", "sm_80"), "mma");
  EXPECT_EQ(chosen_family("type=f32 m=3072 n=3072 k=3072"), "split_f32");
  EXPECT_EQ(chosen_family("type=f32 m=3072 n=3072 k=3072 math=split"), "split_f32");
  EXPECT_EQ(chosen_family("type=f32 m=5 n=3 k=7 batch=300000"), "tiny");
  EXPECT_EQ(chosen_family("type=bf16 m=33 n=47 k=47 batch=9000"), "tiny_mma");
}

TEST(Planning, TmaNeverFetchesACThatLiesBehindATable) {
  Selector selector = described_selector();
  const auto maps_c = [&](const std::string& layout) {
    const Problem problem = from_key("m=264 n=284 k=400 beta=1 " + layout);
    const Candidate candidate = Candidate::parse("split_f32:tile_m=80,tile_n=128,c_pairs=1");
    for (const Launch& launch : selector.schedule(problem, candidate, kDefaultScratchLimit).launches) {
      for (const Argument& argument : launch.arguments) {
        const auto* const map = std::get_if<TensorMapArgument>(&argument);
        if (map != nullptr && map->view.slot == Slot::c) return true;
      }
    }
    return false;
  };
  EXPECT_TRUE(maps_c("indirect=0"));
  EXPECT_FALSE(maps_c("indirect=1"));
}

TEST(Planning, ShortSumsAndPedanticMathAreNotSplit) {
  Selector selector = described_selector();
  const auto splits = [&](const std::string& key) {
    const Problem problem = from_key(key);
    const Index limit = ScratchCap().of(problem);
    const Schedule schedule = selector.schedule(problem, selector.select(problem, limit).candidate, limit);
    return std::ranges::any_of(schedule.launches, [](const Launch& launch) {
      return launch.kernel.constants.contains("STANDS_IN");
    });
  };
  EXPECT_FALSE(splits("m=8000 n=8000 k=240"));
  EXPECT_TRUE(splits("m=8000 n=8000 k=240 math=split"));
  for (const std::string key : {"m=3000 n=3000 k=3000", "op=trsm m=9000 n=9000", "op=syev type=c32 n=5000"}) {
    EXPECT_TRUE(splits(key)) << key;
    EXPECT_FALSE(splits(key + " math=pedantic")) << key;
  }
}

TEST(Planning, AnOperandLargerThanScratchIsCopiedInPieces) {
  const Problem problem = from_key("type=bf16 m=768 n=16384 k=50257");
  Selector selector = described_selector();
  const Schedule schedule = selector.schedule(problem, Candidate::parse("repack"), kDefaultScratchLimit);
  EXPECT_LE(schedule.scratch_bytes, kDefaultScratchLimit);
  const auto copies =
      std::ranges::count(schedule.launches, "realign", [](const Launch& l) { return l.kernel.entry; });
  EXPECT_GE(copies, problem.n * problem.k * 2 / kDefaultScratchLimit);
}

TEST(Planning, ChangingSizesReuseABoundedSetOfKernels) {
  Selector selector = described_selector();
  std::set<KernelSource> kernels;
  for (Index tokens = 1; tokens <= 1000; tokens += 3) {
    const Problem problem =
        normalized({.type = Type::bf16, .trans_a = Trans::t, .m = 5120, .n = tokens, .k = 5120});
    const Candidate candidate = selector.select(problem, kDefaultScratchLimit).candidate;
    for (const Launch& launch : selector.schedule(problem, candidate, kDefaultScratchLimit).launches)
      kernels.insert(launch.kernel);
  }
  EXPECT_LT(kernels.size(), 40);
}

TEST(Planning, ASplitOfKAlsoServesNeighboursThatHaveFewerSlices) {
  Selector selector = described_selector();
  for (const char* kind : {"type=f16 trans_a=T m=64 n=64", "trans_b=T m=16 n=8"}) {
    const Problem tuned = from_key(fmt::format("{} k=262144", kind));
    const Problem neighbour = from_key(fmt::format("{} k=250000", kind));
    for (const Estimate& one : selector.rank(tuned, kDefaultScratchLimit)) {
      if (one.candidate.text().find("stream_k=1") != std::string::npos) continue;
      EXPECT_TRUE(selector.estimate(neighbour, one.candidate, kDefaultScratchLimit)) << one.candidate.text();
    }
  }
}

TEST(Planning, NonsenseParametersAreRefusedNotPlanned) {
  std::mt19937 random(2);
  const DeviceInfo device = described_device("sm_90a");
  Selector selector = described_selector();
  int refused = 0;
  for (int round = 0; round < 40; ++round) {
    const Problem problem = random_gemm(random);
    const std::vector<Estimate> ranking = selector.rank(problem, kDefaultScratchLimit);
    for (int change = 0; change < 30; ++change) {
      Candidate candidate = ranking[random() % ranking.size()].candidate;
      if (candidate.parameters.empty()) continue;
      candidate.parameters[random() % candidate.parameters.size()] =
          std::array{0, 1, 3, 7, 1000, 1 << 20}[random() % 6];
      SCOPED_TRACE(describe(problem) + " " + candidate.text());
      if (selector.estimate(problem, candidate, kDefaultScratchLimit)) {
        expect_launchable(selector.schedule(problem, candidate, kDefaultScratchLimit), device,
                          kDefaultScratchLimit);
      } else {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(Planning, ATypeThatTheDeviceLacksIsNamed) {
  DeviceInfo device = described_device("sm_80");
  device.f64_rate = 0;
  try {
    Selector(device, std::make_shared<Catalog>()).rank(from_key("type=c64 m=8 n=8 k=8"), 0);
    FAIL() << "no error";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), TW_UNSUPPORTED);
    EXPECT_NE(std::string(error.what()).find("c64 needs double precision"), std::string::npos);
  }
}

}  // namespace
}  // namespace tw
