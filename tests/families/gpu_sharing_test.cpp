#ifdef TILEWRIGHT_WITH_CUDA

#include <algorithm>
#include <bit>
#include <set>
#include <thread>

#include "device/cuda/driver.hpp"
#include "problem/columns.hpp"
#include "runtime/handle.hpp"
#include "support/support.hpp"

// Graph capture, and a GPU that others use too.
namespace tw {
namespace {

using cuda::driver;

/// A and B hold one small integer each, so every element of the f32 result is their product times k.
struct UniformGemm {
  UniformGemm(Device& device, Stream& stream, const std::string& key, int a_value)
      : problem(from_key(key)), expected(1.0F * a_value * problem.k) {
    for (const auto& [slot, value] : {std::pair{Slot::a, a_value}, {Slot::b, 1}, {Slot::d, -1}}) {
      const std::vector<float> floats(span_of(problem, slot), value);
      const std::vector<std::uint16_t> halves(floats.size(), std::bit_cast<std::uint32_t>(floats[0]) >> 16);
      const bool narrow = type_of(problem, slot) == Type::bf16;
      const Index bytes = std::ssize(floats) * (narrow ? 2 : 4);
      arguments[slot] = {buffers.emplace_back(device.allocate(bytes)).get()};
      stream.upload(arguments[slot], narrow ? static_cast<const void*>(halves.data()) : floats.data(), bytes);
    }
    arguments[Slot::c] = arguments[Slot::d];
  }

  /// Also spoils the result, so that the next run must write it again.
  Index count_wrong(Stream& stream) const {
    std::vector<float> result(span_of(problem, Slot::d));
    stream.download(result.data(), arguments[Slot::d], std::ssize(result) * 4);
    stream.fill(arguments[Slot::d], 0xff, std::ssize(result) * 4);
    return std::ssize(result) - std::ranges::count(result, expected);
  }

  Problem problem;
  float expected;
  std::vector<Buffer> buffers;
  Arguments arguments;
};

class SharedGpu : public test::DeviceTest {
 protected:
  CUcontext context() const { return static_cast<CUcontext>(device_->native_context()); }

  cuda::Owned<CUgraphExec> capture(Handle& handle, const UniformGemm& gemm, Stream& stream) const {
    auto* const native = static_cast<CUstream>(stream.native());
    cuda::check(driver().cuStreamBeginCapture(native, CU_STREAM_CAPTURE_MODE_GLOBAL), "capturing");
    handle.run(gemm.problem, gemm.arguments, {native});
    const auto graph = cuda::own(context(), driver().cuGraphDestroy, "capturing",
                                 [&](CUgraph* made) { return driver().cuStreamEndCapture(native, made); });
    return cuda::own(context(), driver().cuGraphExecDestroy, "instantiating", [&](CUgraphExec* made) {
      return driver().cuGraphInstantiateWithFlags(made, graph.get(), 0);
    });
  }
};

TEST_P(SharedGpu, CapturedGraphsKeepTheirOwnScratch) {
  const cuda::ContextScope scope(context());
  Handle handle(device_, std::make_shared<Catalog>());
  const std::array streams = {device_->create_stream(), device_->create_stream()};
  const std::array gemms = {UniformGemm(*device_, *streams[0], "m=16 n=16 k=8192", 1),
                            UniformGemm(*device_, *streams[1], "m=16 n=16 k=8192", 2)};
  ASSERT_GT(handle.schedule(gemms[0].problem, handle.select(gemms[0].problem).candidate).scratch_bytes, 0);
  const std::array graphs = {capture(handle, gemms[0], *streams[0]), capture(handle, gemms[1], *streams[0])};

  const UniformGemm larger(*device_, *streams[0], "m=64 n=64 k=65536", 3);
  handle.run(larger.problem, larger.arguments, {streams[0]->native()});
  EXPECT_EQ(larger.count_wrong(*streams[0]), 0);
  for (int replay = 0; replay < 100; ++replay) {
    for (const int i : {0, 1}) {
      cuda::check(driver().cuGraphLaunch(graphs[i].get(), static_cast<CUstream>(streams[i]->native())),
                  "replaying");
    }
    for (const int i : {0, 1})
      ASSERT_EQ(gemms[i].count_wrong(*streams[i]), 0) << "graph " << i << ", replay " << replay;
  }
}

TEST_P(SharedGpu, ScratchGrowsAndServesTwoStreamsWhileCallsAreInFlight) {
  Handle handle(device_, std::make_shared<Catalog>());
  const std::array streams = {device_->create_stream(), device_->create_stream()};
  const std::array gemms = {UniformGemm(*device_, *streams[0], "m=16 n=16 k=8192", 1),
                            UniformGemm(*device_, *streams[1], "m=16 n=16 k=8192", 2),
                            UniformGemm(*device_, *streams[0], "m=64 n=64 k=65536", 3)};
  const auto scratch_of = [&](const UniformGemm& gemm) {
    return handle.schedule(gemm.problem, handle.select(gemm.problem).candidate).scratch_bytes;
  };
  ASSERT_GT(scratch_of(gemms[0]), 0);
  ASSERT_GT(scratch_of(gemms[2]), scratch_of(gemms[0]));
  for (int round = 0; round < 20; ++round) {
    const int count = round < 10 ? 2 : 3;
    for (int i = 0; i < count; ++i)
      handle.run(gemms[i].problem, gemms[i].arguments, {streams[i % 2]->native()});
    for (int i = 0; i < count; ++i) ASSERT_EQ(gemms[i].count_wrong(*streams[i % 2]), 0) << "round " << round;
  }
}

TEST_P(SharedGpu, EveryFamilyFinishesBesideAKernelThatHoldsHalfTheMultiprocessors) {
  // Spins until the flag is set; its shared memory keeps every other large block off its multiprocessor.
  constexpr const char* kHog = R"(
    .version 7.0
    .target sm_80
    .address_size 64
    .visible .entry hog(.param .u64 flag) {
      .reg .u64 address; .reg .u32 value; .reg .pred waiting;
      ld.param.u64 address, [flag];
      again: nanosleep.u32 1000;
      ld.volatile.global.u32 value, [address];
      setp.eq.u32 waiting, value, 0;
      @waiting bra again;
      ret;
    })";
  Handle handle(device_, std::make_shared<Catalog>());
  const auto stream = device_->create_stream();
  std::vector<UniformGemm> gemms;
  std::vector<std::tuple<std::size_t, std::string, std::unique_ptr<Executable>>> runs;
  for (const char* key :
       {"type=bf16 out_type=f32 m=4096 n=2048 k=512", "type=bf16 out_type=f32 trans_a=T m=2048 n=8 k=8192",
        "type=bf16 out_type=f32 m=1001 n=1001 k=1001", "m=512 n=512 k=512 math=split",
        "m=6 n=6 k=6 batch=5000", "m=50000 n=8 k=8"}) {
    const UniformGemm& gemm = gemms.emplace_back(*device_, *stream, key, 2);
    std::set<const Family*> seen;
    for (const Estimate& estimate : handle.rank(gemm.problem)) {
      const Family* family = estimate.candidate.family;
      if (!seen.insert(family).second || (family->name() == "tiled" && gemms.size() > 1)) continue;
      runs.emplace_back(gemms.size() - 1, estimate.candidate.text(),
                        handle.load(handle.schedule(gemm.problem, estimate.candidate)));
    }
  }

  const Buffer flag = device_->allocate(4);
  const auto hog_stream = device_->create_stream();
  const KernelSource hog_source{"hog", "hog"};
  const Launch hog{hog_source,
                   device_->info().compute_units / 2,
                   1024,
                   {MatrixArgument{{Slot::a}}},
                   device_->info().shared_bytes};
  const auto holder = device_->link({{hog}}, {device_->load(hog_source, kHog)});
  Arguments hog_arguments;
  hog_arguments[Slot::a] = {flag.get()};
  hog_stream->fill({flag.get()}, 0, 4);
  hog_stream->finish();
  holder->run(hog_arguments, {hog_stream->native()});
  std::this_thread::sleep_for(std::chrono::milliseconds(20));

  for (const auto& [index, kernel, executable] : runs) {
    executable->run(gemms[index].arguments, {stream->native()});
    EXPECT_EQ(gemms[index].count_wrong(*stream), 0) << kernel;
  }
  const int stop = 1;
  stream->upload({flag.get()}, &stop, sizeof stop);
  hog_stream->finish();
}

TEST_P(SharedGpu, AFullDeviceGetsAPlanWithLessScratch) {
  Handle handle(device_, std::make_shared<Catalog>());
  const auto stream = device_->create_stream();
  const UniformGemm gemm(*device_, *stream, "type=bf16 out_type=f32 m=4001 n=1001 k=8001", 1);
  const Index wanted = handle.schedule(gemm.problem, handle.select(gemm.problem).candidate).scratch_bytes;
  ASSERT_GT(wanted, 64 * kMiB);

  // What is left has room for kernels' code, but not for the scratch.
  Buffer margin = device_->allocate(24 * kMiB);
  std::vector<Buffer> ballast;
  for (Index bytes = device_->info().memory_bytes; bytes >= 2 * kMiB;) {
    try {
      ballast.push_back(device_->allocate(bytes));
    } catch (const Error&) {
      bytes /= 2;
    }
  }
  margin.reset();
  handle.run(gemm.problem, gemm.arguments, {stream->native()});
  EXPECT_EQ(gemm.count_wrong(*stream), 0);
}

TW_ON_DEVICES(SharedGpu, "cuda");

}  // namespace
}  // namespace tw

#endif
