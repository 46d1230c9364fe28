// Sound kernels on the examples, and on values that the examples lack.
#include <cmath>

#include "measure/preload.hpp"
#include "problem/columns.hpp"
#include "problem/host_matrix.hpp"
#include "runtime/handle.hpp"
#include "samples.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

class SoundKernels : public DeviceTest {
 protected:
  /// A false alarm would bar a good kernel.
  void expect_to_pass(const std::vector<Problem>& problems, std::mt19937* random, bool every_family) const {
    Handle handle(device_, std::make_shared<Catalog>());
    std::vector<Schedule> schedules;
    std::vector<std::vector<Subproblem>> calls;
    for (const Problem& problem : problems) {
      for (const Candidate& candidate : one_of_each_family(handle.rank(problem), random)) {
        Expansion expansion = handle.expand(problem, candidate);
        schedules.push_back(std::move(expansion.schedule));
        calls.push_back(std::move(expansion.parts));
        if (!every_family) break;
      }
    }
    preload(handle, schedules);
    for (const std::vector<Subproblem>& parts : calls) {
      EXPECT_EQ(handle.conclude_check(parts, std::nullopt), std::nullopt)
          << describe(parts.back().problem) << " on " << parts.back().candidate.text();
    }
  }
};
TW_ON_EVERY_DEVICE(SoundKernels);

TEST_P(SoundKernels, SlowPassTheExamplesOfEachKind) {
  std::vector<Problem> problems;
  for (const char* key :
       {"type=e4m3 trans_a=T m=512 n=512 k=512 bias=1 activation=gelu", "op=her2k type=c32 n=500 k=300",
        "op=hemm type=c32 m=20 n=10 batch=5 indirect=1", "op=trtri type=c32 n=16", "op=gesv m=60 n=3",
        "op=potrf n=30", "op=hbmv type=c32 n=900 k=5 incx=-2"})
    problems.push_back(from_key(key));
  expect_to_pass(problems, nullptr, false);
}

TEST_P(SoundKernels, ThoroughPassTheExamplesOfRandomCalls) {
  std::mt19937 random(3);
  std::vector<Problem> problems(40);
  std::ranges::generate(problems, [&] { return random_problem(random, 10'000); });
  expect_to_pass(problems, &random, !device_->info().is_cpu);
}

TEST_P(SoundKernels, ThoroughPassTheExamplesOfTinyBatches) {
  expect_to_pass(tiny_batches(), nullptr, !device_->info().is_cpu);
}

TEST_P(SoundKernels, ThoroughPassTheExamplesOfLargeCalls) {
  std::vector<Problem> problems;
  for (const char* key :
       {"type=bf16 m=4096 n=4096 k=4096", "type=f16 trans_a=T m=64 n=64 k=262144",
        "type=i8 m=1001 n=1001 k=1001", "math=split m=2048 n=2048 k=2048", "op=trmm type=c64 m=900 n=900",
        "op=getrf type=f64 m=4096 n=4096", "op=potrf type=c32 n=2000"})
    problems.push_back(from_key(key));
  expect_to_pass(problems, nullptr, !device_->info().is_cpu);
}

/// The activations of these values, which come in through an f32 C.
std::vector<double> activated(Handle& handle, const Problem& problem, const Candidate& candidate,
                              const std::vector<double>& values) {
  const auto rows = static_cast<Index>(values.size());
  const std::unique_ptr<Stream> stream = handle.device().create_stream();
  Arguments arguments;
  std::vector<Buffer> buffers;
  std::vector<float> cells;
  for (const Slot slot : {Slot::a, Slot::b, Slot::c}) {
    cells.assign(span_of(problem, slot), 0);
    for (Index i = 0; slot == Slot::c && i < std::ssize(cells); ++i)
      cells[i] = static_cast<float>(values[i % rows]);
    arguments[slot] = {buffers.emplace_back(handle.device().allocate(std::ssize(cells) * 4)).get()};
    stream->upload(arguments[slot], cells.data(), std::ssize(cells) * 4);
  }
  arguments[Slot::d] = arguments[Slot::c];
  arguments.beta = {1.0};
  handle.load(handle.schedule(problem, candidate))->run(arguments, {stream->native()});
  stream->download(cells.data(), arguments[Slot::d], rows * 4);
  return {cells.begin(), cells.begin() + rows};
}

TEST_P(SoundKernels, SlowActivationsOfInfinitiesAndNaNFollowTheFormulas) {
  Handle handle(device_, std::make_shared<Catalog>());
  const std::string sizes =
      device_->info().is_cpu ? "m=64 n=16 k=64" : "type=bf16 out_type=f32 m=256 n=16 k=64";
  for (const auto& [activation, expected] :
       {std::pair{"gelu", "nan inf nan 0 8"}, {"relu", "0 inf nan 0 8"}}) {
    const Problem problem = from_key(sizes + " beta=1 activation=" + activation);
    for (const Candidate& candidate : one_of_each_family(handle.rank(problem))) {
      std::string results;
      for (const double value : activated(handle, problem, candidate, {-kInfinity, kInfinity, NAN, -1e38, 8}))
        results += fmt::format("{}{}", results.empty() ? "" : " ", std::isnan(value) ? NAN : value + 0.0);
      EXPECT_EQ(results, expected) << activation << " on " << candidate.text();
    }
  }
}

TEST(HostMatrices, RoundToTheNearestValueOfASmallType) {
  const auto bits_of = [](Type type, double value) {
    std::uint16_t bits = 0;
    const HostMatrix matrix{reinterpret_cast<std::byte*>(&bits), type, {1, 1}};
    matrix.set(0, 0, value);
    return std::pair<int, double>(bits, matrix.get(0, 0).real());
  };
  EXPECT_EQ(bits_of(Type::f16, -2), std::pair(0xc000, -2.0));
  EXPECT_EQ(bits_of(Type::f16, 2049), std::pair(0x6800, 2048.0));
  EXPECT_EQ(bits_of(Type::f16, 0x1p-24), std::pair(1, 0x1p-24));
  EXPECT_EQ(bits_of(Type::bf16, 259), std::pair(0x4382, 260.0));
  EXPECT_EQ(bits_of(Type::bf16, 511.5), std::pair(0x4400, 512.0));
  EXPECT_EQ(bits_of(Type::e4m3, 448), std::pair(0x7e, 448.0));
  EXPECT_EQ(bits_of(Type::i8, -2), std::pair(0xfe, -2.0));
  EXPECT_TRUE(std::isnan(bits_of(Type::e4m3, 500).second));
}

}  // namespace
}  // namespace tw::test
