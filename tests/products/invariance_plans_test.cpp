#include <random>
#include <set>

#include "common/tiling.hpp"
#include "opencl/described.hpp"
#include "problem/call.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "runtime/flatten.hpp"
#include "runtime/selector.hpp"
#include "store/store.hpp"
#include "support/support.hpp"

// How batch-invariant products are recognised and planned, which needs no device.
namespace tw::test {
namespace {

/// What decides the order of a sum, read from the launches themselves. Copies of operands have no say.
std::set<std::string> orders_of(const Schedule& schedule) {
  constexpr std::size_t kDepth = 9;
  constexpr std::size_t kSlices = 11;
  std::set<std::string> orders;
  for (const Launch& launch : schedule.launches) {
    const KernelSource& kernel = launch.kernel;
    if (kernel.entry == "realign" || kernel.entry == "pack_along_k") continue;
    const auto number = [&](std::size_t place) { return std::get<Index>(launch.arguments.at(place)); };
    std::string order = fmt::format("{} k={} slices={}", kernel.entry, number(kDepth), number(kSlices));
    for (const char* constant : {"CLUSTER_K", "STREAM_K", "PROMOTE", "F64_DEPTH"}) {
      if (kernel.constants.contains(constant))
        order += fmt::format(" {}={}", constant, kernel.constants.at(constant));
    }
    if (kernel.entry == "packed_gemm")
      order += fmt::format(" block_k={}", number(launch.arguments.size() - 1));
    if (kernel.entry == "hopper_gemm") {  // a block with a second tile would go through its K backwards
      const auto constant = [&](const char* name) { return std::stol(kernel.constants.at(name)); };
      const bool is_swapped = constant("SWAP") != 0;
      const Index tiles =
          ceil_div(number(is_swapped ? 8 : 7), constant("TILE_ROWS") * constant("CLUSTER_ROWS")) *
          ceil_div(number(is_swapped ? 7 : 8), constant("TILE_COLUMNS") * constant("CLUSTER_COLUMNS")) *
          number(10);
      EXPECT_EQ(launch.blocks, tiles * launch.cluster);
      EXPECT_FALSE(launch.persistent);
    }
    orders.insert(order);
  }
  return orders;
}

void expect_one_order(const DeviceInfo& device, int kinds) {
  std::mt19937 random(1);
  const auto pick = [&](auto... choices) { return std::array{choices...}[random() % sizeof...(choices)]; };
  const auto size = [&] {
    const auto any = static_cast<Index>(std::exp2(std::uniform_real_distribution(0.0, 13.0)(random)));
    return random() % 3 == 0 ? any : round_up(any, 16);
  };
  Selector selector(device, std::make_shared<Catalog>());
  for (int kind = 0; kind < kinds; ++kind) {
    using enum Type;
    const Problem fixed{.type = pick(f16, bf16, bf16, tf32, f32, f64, c32, c64, e4m3),
                        .trans_a = pick(Trans::n, Trans::t),
                        .m = size(),
                        .k = size(),
                        .indirect = random() % 8 == 0,
                        .batch_invariant = true};
    std::set<std::string> orders;
    for (int call = 0; call < 6; ++call) {
      Problem p = fixed;
      p.trans_b = pick(Trans::n, Trans::t);
      p.n = call == 0 ? 1 : size();
      p.batch = pick(1, 1, 3, 40);
      p.a.stride = 0;
      p.math = pick(Math::full, Math::split);
      for (const Slot slot : {Slot::a, Slot::b}) p.layout(slot).alignment = pick(16, 16, size_of(p.type));
      p = normalized(p);
      const std::vector<Estimate> ranking = selector.rank(p, kDefaultScratchLimit);
      for (const Estimate& one : {ranking.front(), ranking[random() % ranking.size()], ranking.back()})
        orders.merge(orders_of(selector.schedule(p, one.candidate, kDefaultScratchLimit)));
    }
    EXPECT_EQ(orders.size(), 1) << describe(normalized(fixed)) << testing::PrintToString(orders);
  }
}

TEST(InvariantPlans, HaveOneOrderWhateverTheColumnsBatchAndAlignment) {
  for (const DeviceInfo& device : {described_device("sm_90a"), described_device("sm_80"), avx2()})
    expect_one_order(device, 25);
}

TEST(InvariantPlans, ThoroughHaveOneOrderOnEveryDevice) {
  DeviceInfo small_stack = avx512();
  small_stack.stack_bytes = 256 * kKiB;
  for (const DeviceInfo& device :
       {described_device("sm_90a"), described_device("sm_80"), described_device("gfx942"),
        nvidia_through_opencl("sm_90a"), avx512(), neon(), small_stack})
    expect_one_order(device, 500);
}

TEST(InvariantPlans, ALanguageModelKeepsHoppersKernelAndFewOfThem) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  std::set<std::string> orders;
  KernelSet kernels;
  for (Index n = 1; n <= 4096; n += 1 + n / 16) {
    const Problem p = from_key(fmt::format("type=bf16 trans_a=T m=4096 n={} k=14336 batch_invariant=1", n));
    const Schedule schedule = selector.schedule(p, selector.select(p, 0).candidate, 0);
    orders.merge(orders_of(schedule));
    kernels.merge(kernels_of(schedule));
  }
  EXPECT_EQ(orders, std::set<std::string>{"hopper_gemm k=14336 slices=1 CLUSTER_K=1 STREAM_K=0 PROMOTE=0"});
  EXPECT_LT(kernels.size(), 40);
}

TEST(InvariantPlans, AStoredWinnerWithAnotherOrderIsPassedOver) {
  const DeviceInfo device = described_device("sm_90a");
  const Problem problem = from_key("type=bf16 trans_a=T m=4096 n=64 k=4096 batch_invariant=1");
  const TemporaryFolder folder;
  Store store(folder.path() / "store.db");
  const auto source_with = [&](const std::string& winner) {
    store.set_winner({device.kind(), to_key(problem), winner, "", 1});
    return Selector(device, open_catalog(store.path())).select(problem, kDefaultScratchLimit).source;
  };
  const std::string tile = "hopper:tile_m=64,tile_n=64,warpgroups=1";
  EXPECT_EQ(source_with(tile), Source::tuned);
  for (const std::string& other : {tile + ",cluster_k=2", tile + ",slices=2", tile + ",stream_k=1",
                                   std::string("mma:tile_k=32"), std::string("tiled")})
    EXPECT_EQ(source_with(other), Source::model) << other;
}

TEST(InvariantPlans, FailRatherThanChangeTheOrderForWantOfScratch) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  const Problem problem = from_key("type=bf16 trans_a=T m=512 n=9 k=512 align_b=2 batch_invariant=1");
  EXPECT_EQ(selector.select(problem, kMiB).candidate.text(), "repack");
  EXPECT_THROW(selector.select(problem, 0), Error);
}

TEST(InvariantPlans, AHostCallIsCutAlongKAlikeForAnyN) {
  std::set<Index> depths;
  for (const Index n : {1, 700, 20000}) {
    const Problem call = from_key(fmt::format("m=2000 n={} k=5000 batch_invariant=1", n));
    for (const auto& [piece, count] : dropin::device_problems(call, described_device("sm_90a"))) {
      EXPECT_TRUE(piece.batch_invariant);
      depths.insert(piece.k);
    }
  }
  EXPECT_EQ(depths, (std::set<Index>{904, 2048}));
}

TEST(InvariantCalls, AreGemmsOrElseRefused) {
  alignas(kMaxAlignment) static std::array<float, 12> memory;
  const auto outcome_of = [](const std::function<void(tw_call&)>& change) -> std::string {
    tw_call call = TW_CALL_INIT;
    call.op = TW_GEMV;
    call.type = TW_F32;
    call.m = call.k = 6;
    call.n = 4;
    call.a = call.b = call.c = {memory.data(), 0, 6};
    call.x = {&memory[4], 0, 1};
    call.y = {&memory[8], 0, 1};
    call.batch_invariant = 1;
    change(call);
    try {
      return describe(checked_call(call, {}).problem);
    } catch (const Error& error) {
      return error.status() == TW_UNSUPPORTED ? "unsupported" : "invalid";
    }
  };
  EXPECT_EQ(outcome_of([](tw_call&) {}), "gemm f32 NN 6x1x4 batch_invariant=1");
  EXPECT_EQ(outcome_of([](tw_call& call) { call.x.inc = 3; }), "gemm f32 NT 6x1x4 batch_invariant=1 ldb=3");
  EXPECT_EQ(outcome_of([](tw_call& call) { call.layout = TW_ROW_MAJOR; }),
            "gemm f32 TN 6x1x4 batch_invariant=1 lda=6");
  EXPECT_EQ(outcome_of([](tw_call& call) { call.op = TW_GEMM, call.n = 6, call.trans_b = TW_TRANS; }),
            "gemm f32 NT 6x6x6 batch_invariant=1");  // and no Gram product
  EXPECT_EQ(outcome_of([](tw_call& call) { call.y.inc = 2; }), "unsupported");
  EXPECT_EQ(outcome_of([](tw_call& call) { call.op = TW_SYMM; }), "invalid");
}

}  // namespace
}  // namespace tw::test
