// Extreme values and odd arguments, as calls of the C API.

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "device/shared_library.hpp"
#include "problem/call.hpp"
#include "problem/columns.hpp"
#include "runtime/handle.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

using Floats = std::vector<float>;
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

class VectorEdges : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!device_) return;
    handle_ = std::make_unique<Handle>(device_, std::make_shared<Catalog>());
    stream_ = device_->create_stream();
  }

  void* buffer(const Floats& values) {
    void* const made = buffers_.emplace_back(device_->allocate(std::ssize(values) * 4)).get();
    stream_->upload({made}, values.data(), std::ssize(values) * 4);
    return made;
  }
  template <class Element = float>
  std::vector<Element> contents(void* memory, std::size_t count) {
    std::vector<Element> values(count);
    stream_->download(values.data(), {memory}, std::ssize(values) * 4);
    return values;
  }

  static tw_call call_of(tw_op op, Index n, Index batch = 1) {
    return {.op = op, .type = TW_F32, .m = n, .n = n, .batch = batch, .alpha = {1}};
  }
  void execute(tw_call call) {
    call.stream = stream_->native();
    const Call checked = checked_call(call, {device_->info().can(Capability::pointers)});
    handle_->run(checked.problem, checked.arguments, checked.submission);
  }

  template <class Result>
  Result reduced(tw_op op, const Floats& x, Index inc = 1) {
    tw_call call = call_of(op, std::ssize(x));
    call.x = {buffer(x), 0, inc};
    call.result = {buffer({kNan})};
    execute(call);
    return contents<Result>(call.result.data, 1)[0];
  }

  std::unique_ptr<Handle> handle_;
  std::unique_ptr<Stream> stream_;
  std::vector<Buffer> buffers_;
};

/// Long enough for several blocks on any device.
Floats mostly(float usual, const std::map<std::size_t, float>& exceptions) {
  Floats x(160'000, usual);
  for (const auto& [place, value] : exceptions) x[place] = value;
  return x;
}

TEST_P(VectorEdges, SlowNrm2NeitherOverflowsNorUnderflows) {
  for (int exponent = -140; exponent <= 118; exponent += 3) {
    const float scale = std::ldexp(1.0F, exponent);
    EXPECT_FLOAT_EQ(reduced<float>(TW_NRM2, {3 * scale, 0, -4 * scale}), 5 * scale) << exponent;
    if (exponent % 7 == 0) {
      EXPECT_FLOAT_EQ(reduced<float>(TW_NRM2, mostly(scale, {})), 400 * scale) << exponent;
    }
  }
  EXPECT_FLOAT_EQ(reduced<float>(TW_NRM2, mostly(1e-30F, {{99'999, 3e38F}, {5, 1}})), 3e38F);
  EXPECT_EQ(reduced<float>(TW_NRM2, {1, -kInfinity}), kInfinity);
  EXPECT_TRUE(std::isnan(reduced<float>(TW_NRM2, {kInfinity, kNan})));
  EXPECT_FLOAT_EQ(reduced<float>(TW_NRM2, {3, 4}, -1), 5);
  EXPECT_EQ(reduced<float>(TW_NRM2, {}), 0);
}

TEST_P(VectorEdges, SlowIamaxTakesTheFirstOfTheLargestAndNanOnlyInFront) {
  EXPECT_EQ(reduced<int>(TW_IAMAX, mostly(1, {{150'000, 7}, {70'001, -7}, {70'257, 7}})), 70'002);
  EXPECT_EQ(reduced<int>(TW_IAMAX, mostly(0, {})), 1);
  EXPECT_EQ(reduced<int>(TW_IAMAX, mostly(kNan, {{0, 1}, {123'456, 2}})), 123'457);
  EXPECT_EQ(reduced<int>(TW_IAMAX, mostly(kInfinity, {{0, kNan}})), 1);
  EXPECT_EQ(reduced<int>(TW_IAMAX, {1, 2}, -1), 0);
  EXPECT_EQ(reduced<int>(TW_IAMAX, {}), 0);
}

/// Every choice of `count` of the values, one after another.
Floats every_choice(const Floats& values, int count) {
  Floats all;
  for (std::size_t choice = 0; choice < static_cast<std::size_t>(std::pow(values.size(), count)); ++choice) {
    for (std::size_t rest = choice, i = 0; i < static_cast<std::size_t>(count); ++i, rest /= values.size())
      all.push_back(values[rest % values.size()]);
  }
  return all;
}

void expect_close(const Floats& got, const Floats& expected, const Floats& given, std::size_t group) {
  for (std::size_t i = 0; i < got.size(); ++i) {
    const Floats inputs(&given[i / group * group], &given[i / group * group] + group);
    ASSERT_THAT(got[i],
                testing::NanSensitiveFloatNear(
                    expected[i], std::isfinite(expected[i]) ? 2e-6F * std::abs(expected[i]) + 1e-37F : 0))
        << "output " << i % group << " for " << testing::PrintToString(inputs);
  }
}

TEST_P(VectorEdges, SlowRotationsAreTheReferences) {
  const auto reference = SharedLibrary::open({SYSTEM_LIBRARIES "/blas/libblas.so.3"});
  if (!reference) GTEST_SKIP() << "the reference BLAS is not installed";
  const auto spread = [](const Floats& inputs, std::size_t count, std::size_t group) {
    Floats all(inputs.size() / count * group, 77);
    for (std::size_t i = 0; i < inputs.size(); ++i) all[i / count * group + i % count] = inputs[i];
    return all;
  };
  const auto run = [&](tw_op op, const Floats& given, Index group) {
    void* const memory = buffer(given);
    const Index batch = std::ssize(given) / group;
    for (Index entry = 0; entry < batch; ++entry) {
      tw_call call = call_of(op, 1);
      call.a = {memory, entry * group, 1};
      call.b = {memory, entry * group + 1, 1};
      call.x = {memory, entry * group + 2, 1};
      call.y = {memory, entry * group + 3, 1};
      call.result = {memory, entry * group + 4};
      execute(call);
    }
    return contents(memory, given.size());
  };

  const Floats pairs =
      spread(every_choice({0, 1, -1, 3, -4, 2e38F, -1e-30F, 1e-36F, kInfinity, kNan}, 2), 2, 4);
  Floats expected = pairs;
  for (float* p = expected.data(); p < expected.data() + expected.size(); p += 4)
    reference->get<void(float*, float*, float*, float*)>("srotg_")(p, p + 1, p + 2, p + 3);
  expect_close(run(TW_ROTG, pairs, 4), expected, pairs, 4);

  Floats quadruples = every_choice({0, 1, -1, 2, kNan}, 4);
  quadruples.insert(quadruples.end(),
                    {4e10F, 2e-2F, 1, 3, 2e-10F, 1, 4, 1e-9F, 1, 4e-9F, 2, 1, 3, 5e9F, 1, 1e-8F});
  quadruples = spread(quadruples, 4, 9);
  expected = quadruples;
  for (float* p = expected.data(); p < expected.data() + expected.size(); p += 9)
    reference->get<void(float*, float*, float*, float*, float*)>("srotmg_")(p, p + 1, p + 2, p + 3, p + 4);
  expect_close(run(TW_ROTMG, quadruples, 9), expected, quadruples, 9);

  // The reference never returns from an infinite weight, and spoils H where it rescales twice.
  run(TW_ROTMG, {kInfinity, 1, 1, 1, 0, 0, 0, 0, 0}, 9);
  const Floats twice = run(TW_ROTMG, {1e20F, 1e18F, 3, 2, 0, 0, 0, 0, 0}, 9);
  EXPECT_FLOAT_EQ(twice[5] * 3 + twice[7] * 2, twice[2]);
  EXPECT_FLOAT_EQ(twice[6] * 3, -twice[8] * 2);
}

TEST_P(VectorEdges, SlowAnAlphaOfZeroReadsNoFactorOnHostOrDevice) {
  for (const bool on_device : {false, true}) {
    for (const tw_op op : {TW_GEMV, TW_SYMV}) {
      tw_call call = call_of(op, 2);
      call.alpha = on_device ? tw_scalar{.device = {buffer({0})}} : tw_scalar{0};
      call.beta = on_device ? tw_scalar{.device = {buffer({3})}} : tw_scalar{3};
      call.a = {on_device ? buffer(Floats(4, kNan)) : nullptr, 0, 2};
      call.x = {call.a.data, 0, 1};
      call.y = {buffer({1, 2}), 0, -1};
      execute(call);
      EXPECT_EQ(contents(call.y.data, 2), (Floats{3, 6}));
    }
  }
}

TEST_P(VectorEdges, SlowSumsRepeatBitForBit) {
  std::mt19937 random(1);
  Floats x(300'000);
  for (float& element : x) element = std::normal_distribution<float>()(random);
  const auto first = reduced<float>(TW_NRM2, x);
  for (int repeat = 0; repeat < 10; ++repeat) EXPECT_EQ(reduced<float>(TW_NRM2, x), first);
}

TW_ON_EVERY_DEVICE(VectorEdges);

TEST(VectorCalls, BadArgumentsAreNamed) {
  alignas(16) static std::array<float, 4> memory;
  const auto refusal = [](tw_op op, const std::function<void(tw_call&)>& spoil) -> std::string {
    tw_call call{.op = op,
                 .type = TW_F32,
                 .m = 2,
                 .n = 2,
                 .batch = 1,
                 .alpha = {1},
                 .a = {&memory, 0, 2},
                 .x = {&memory, 0, 1},
                 .y = {&memory, 0, 1},
                 .result = {&memory}};
    spoil(call);
    try {
      return describe(checked_call(call, {}).problem);
    } catch (const Error& error) {
      return error.what();
    }
  };
  EXPECT_EQ(refusal(TW_GEMV, [](tw_call& c) { c.x.inc = 0; }), "incx (x.inc) cannot be 0 in gemv");
  EXPECT_EQ(refusal(TW_AXPY, [](tw_call& c) { c.x.inc = 0; }), "axpy f32 2 incx=0");
  EXPECT_EQ(refusal(TW_AXPY, [](tw_call& c) { c.y.inc = 0; }), "incy (y.inc) cannot be 0 in axpy");
  EXPECT_EQ(refusal(TW_GER, [](tw_call& c) { c.layout = TW_ROW_MAJOR, c.y.data = nullptr; }),
            "y.data is null");
  EXPECT_EQ(refusal(TW_DOT, [](tw_call& c) { c.result.data = nullptr; }), "result.data is null");
  EXPECT_THAT(refusal(TW_GBMV, [](tw_call& c) { c.kl = c.ku = 1; }),
              testing::StartsWith("lda (a.ld) is 2, but must be from 3"));
  EXPECT_THAT(refusal(TW_GBMV, [](tw_call& c) { c.kl = -1; }), testing::StartsWith("kl is -1"));
  EXPECT_THAT(refusal(TW_SCAL, [](tw_call& c) { c.batch = 2; }), testing::StartsWith("x.stride is 0"));
  EXPECT_EQ(refusal(TW_HEMV, [](tw_call& /*c*/) {}), "type is f32, but hemv takes c32 or c64");
}

}  // namespace
}  // namespace tw::test
