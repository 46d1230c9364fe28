#include "problem/gram.hpp"

#include "measure/trial.hpp"
#include "opencl/described.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "properties/harness/properties.hpp"
#include "runtime/example_memory.hpp"
#include "support/support.hpp"

// Gram products as they are recognised, checked and computed.
namespace tw::test {
namespace {

TEST(GramColumn, IsReadWrittenAndChecked) {
  const Problem problem = from_key("trans_b=T m=8 n=8 k=5 lda=9 gram=1");
  EXPECT_EQ(describe(problem), "gemm f32 NT 8x8x5 gram=1 lda=9 ldb=9");
  EXPECT_EQ(from_key(to_key(problem)), problem);
  EXPECT_EQ(bytes_of(problem), (8 * 5 + 8 * 8) * 4);
  for (const char* key : {"trans_b=T m=8 n=7", "m=5 n=5", "trans_a=T trans_b=T m=5 n=5",
                          "trans_b=T m=8 n=8 lda=9 ldb=10", "trans_b=T m=8 n=8 batch=2 stride_b=0"})
    EXPECT_THROW(from_key(fmt::format("{} k=5 gram=1", key)), Error) << key;
}

TEST(GramCall, IsSeenInThePointersAndLayouts) {
  alignas(kMaxAlignment) static std::array<double, 4> memory;
  const auto is_gram = [](const std::function<void(tw_call&)>& change) {
    tw_call call = TW_CALL_INIT;
    call.type = TW_C32;
    call.trans_b = TW_TRANS;
    call.m = call.n = call.k = call.batch = 4;
    call.a = call.b = {memory.data(), 0, 6, 24};
    call.c = {&memory[2], 0, 6, 24};
    change(call);
    return checked_call(call, {}).problem.gram;
  };
  EXPECT_TRUE(is_gram([](tw_call&) {}));
  EXPECT_TRUE(is_gram([](tw_call& call) { call.layout = TW_ROW_MAJOR; }));
  EXPECT_TRUE(is_gram([](tw_call& call) { call.trans_a = TW_CONJ_TRANS, call.trans_b = TW_NO_TRANS; }));
  EXPECT_TRUE(is_gram([](tw_call& call) { call.a = call.b = {.ld = 6, .table = memory.data()}; }));
  EXPECT_FALSE(is_gram([](tw_call& call) { call.b.data = &memory[2]; }));
  EXPECT_FALSE(is_gram([](tw_call& call) { call.b.offset = 2; }));
  EXPECT_FALSE(is_gram([](tw_call& call) { call.b.ld = 4; }));
  EXPECT_FALSE(is_gram([](tw_call& call) { call.b.stride = 0; }));
  EXPECT_FALSE(is_gram([](tw_call& call) { call.n = 3; }));
  EXPECT_FALSE(is_gram([](tw_call& call) { call.trans_b = TW_NO_TRANS; }));
  EXPECT_FALSE(is_gram([](tw_call& call) { call.trans_a = TW_CONJ_TRANS; }));
}

TEST(GramExample, HasOneMatrixForAAndB) {
  ExampleMemory memory(from_key("type=c64 trans_a=C m=9 n=9 k=4 batch=2 gram=1"), false);
  const Arguments arguments = memory.arguments(&memory);
  EXPECT_EQ(arguments[Slot::b].offset, arguments[Slot::a].offset);
}

class Gram : public DeviceTest {
 protected:
  /// Adds calls of a problem on integers and on random data, with a complex alpha where the type allows.
  void add(const std::string& key, const std::string& kernel, std::optional<Index> workspace_bytes = {}) {
    const Problem problem = from_key(key + " gram=1");
    for (const bool integers : {true, false}) {
      const Case call = dense_case({.named = problem,
                                    .alpha = {{2, is_complex(problem.type) ? -1.0 : 0.0}},
                                    .beta = {problem.reads_c ? -1.0 : 0.0},
                                    .workspace_bytes = workspace_bytes,
                                    .integers = integers});
      experiments_.push_back({call, Candidate::parse(kernel)});
    }
  }

  std::vector<Experiment> experiments_;
};

TEST_P(Gram, SlowBlocksAndPanelsCoverTheWholeProduct) {
  add("trans_b=T m=650 n=650 k=9 beta=1", "gram:halvings=2,squares=1");
  add("trans_b=T m=300 n=300 k=9 beta=1 batch=2", "gram:halvings=1,squares=1", 400 * kKiB);
  expect_right(device_, experiments_);
}

TEST_P(Gram, SlowHoppersKernelWritesBothTriangles) {
  if (!device_->info().can(Capability::wgmma)) GTEST_SKIP() << "the kernel is Hopper's";
  add("type=bf16 trans_b=T m=2504 n=2504 k=72", "hopper_gram:tile_m=256,tile_n=128,cluster_n=2,out_boxes=2");
  add("type=f16 trans_a=T m=1000 n=1000 k=64 batch=3", "hopper_gram:tile_m=152,tile_n=256,upper=1");
  add("type=bf16 trans_a=T m=264 n=264 k=1064", "hopper_gram:tile_m=64,tile_n=64,warpgroups=1,stream_k=1");
  add("type=bf16 trans_b=T m=264 n=264 k=1064", "hopper_gram:tile_m=64,tile_n=128,cluster_k=2,out_boxes=1");
  expect_right(device_, experiments_);

  Handle handle(device_, std::make_shared<Catalog>());
  const Problem padded = from_key("type=bf16 trans_a=T m=301 n=301 k=64 ldc=304 ldd=304 gram=1");
  for (const char* kernel : {"hopper_gram:tile_m=40,tile_n=64,warpgroups=1",
                             "hopper_gram:tile_m=144,tile_n=128,out_boxes=2,upper=1"}) {
    const Schedule schedule = handle.schedule(padded, Candidate::parse(kernel));
    EXPECT_EQ(Trial(handle, padded).check(contestant_of(handle.load(schedule))), std::nullopt) << kernel;
  }
}

TEST_P(Gram, ThoroughAgreesWithTheReferenceInEveryTypeAndForm) {
  for (const char* kind : {"type=f16 trans_a=T", "type=bf16 trans_b=T", "type=bf16 trans_b=T bias=1",
                           "type=tf32 trans_a=T activation=relu", "type=f64 trans_a=T", "type=e4m3 trans_a=T",
                           "type=c32 trans_b=T", "type=c32 trans_b=C", "type=c64 trans_a=C"}) {
    for (const int beta : {0, 1}) {
      add(fmt::format("{} m=97 n=97 k=300 batch=3 beta={}", kind, beta), "gram");
      add(fmt::format("{} m=530 n=530 k=20 beta={}", kind, beta), "gram:halvings=2");
      add(fmt::format("{} m=300 n=300 k=20 batch=2 beta={}", kind, beta), "gram:halvings=1,squares=1");
    }
  }
  expect_right(device_, experiments_);
}

// Sums of squares grow as k, where those of independent factors grow as its root.
TEST_P(Gram, ThoroughPassesTheTunersCheckAtAnyDepth) {
  Handle handle(device_, std::make_shared<Catalog>());
  for (const char* key : {"type=f16 trans_a=T m=16 n=16 k=300000", "trans_a=T m=16 n=16 k=8000000",
                          "type=c32 trans_b=C m=40 n=40 k=3000 beta=1 batch=3 indirect=1",
                          "type=tf32 trans_a=T m=64 n=64 k=8192", "type=e4m3 trans_a=T m=64 n=64 k=8192"}) {
    const Problem problem = from_key(fmt::format("{} gram=1", key));
    Trial trial(handle, problem);
    for (const Candidate& candidate :
         {Candidate::parse("gram"), handle.select(without_gram(problem)).candidate})
      EXPECT_EQ(trial.check(contestant_of(handle.load(handle.schedule(problem, candidate)))), std::nullopt)
          << key << " on " << candidate.text();
  }
}

TW_ON_EVERY_DEVICE(Gram);

class GramOnACpu : public DeviceTest {};

TEST_P(GramOnACpu, SlowTheCheckAndTheTimingPassAForB) {
  Handle handle(device_, std::make_shared<Catalog>());
  const Problem problem = from_key("trans_b=T m=5 n=5 k=7 gram=1");
  const auto on_host = [](float diagonal_error) {
    const auto run = [=](const Arguments& arguments, const Submission& /*submission*/) {
      const auto at = [&](Slot slot) {
        return reinterpret_cast<float*>(static_cast<char*>(arguments[slot].base) + arguments[slot].offset);
      };
      EXPECT_EQ(at(Slot::b), at(Slot::a));
      for (int i = 0; i < 25; ++i) {
        float sum = i % 6 == 0 ? diagonal_error : 0;
        for (int q = 0; q < 7; ++q) sum += at(Slot::a)[i % 5 + q * 5] * at(Slot::b)[i / 5 + q * 5];
        at(Slot::d)[i] = static_cast<float>(arguments.alpha.value.real()) * sum;
      }
    };
    return Contestant{run, true};
  };
  Trial trial(handle, problem);
  EXPECT_EQ(trial.check(on_host(0)), std::nullopt);
  EXPECT_NE(trial.check(on_host(1e-4F)), std::nullopt);
  EXPECT_GT(trial.time(std::array{on_host(0)}, {1, 1}).front().us, 0);
}

// On a GPU many threads share a tile.
TEST_P(GramOnACpu, ThoroughRunsTheKernelsOfAGpu) {
  Handle handle(device_, std::make_shared<Catalog>());
  Selector selector(described_device("gfx942"), std::make_shared<Catalog>());
  for (const char* kind : {"type=bf16 trans_b=T", "type=c32 trans_a=C beta=1"}) {
    const Problem problem = from_key(fmt::format("{} m=150 n=150 k=30 batch=2 gram=1", kind));
    const Schedule schedule = selector.schedule(problem, Candidate::parse("gram"), kDefaultScratchLimit);
    EXPECT_EQ(Trial(handle, problem).check(contestant_of(handle.load(schedule))), std::nullopt) << kind;
  }
}

TW_ON_DEVICES(GramOnACpu, "opencl_cpu");

}  // namespace
}  // namespace tw::test
