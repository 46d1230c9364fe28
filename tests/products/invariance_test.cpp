#include <random>

#include "measure/check_kernels.hpp"
#include "opencl/described.hpp"
#include "problem/call.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/host_matrix.hpp"
#include "runtime/handle.hpp"
#include "support/support.hpp"

// Batch-invariant products as they run: a column's bits are compared between calls.
namespace tw::test {
namespace {

using Bytes = std::vector<std::byte>;

/// Random operands of one wide product on the device, any of whose columns a call may compute.
class WideProduct {
 public:
  WideProduct(const std::shared_ptr<Device>& device, const std::string& key)
      : whole_(from_key(key)),
        handle_(device, std::make_shared<Catalog>()),
        stream_(device->create_stream()) {
    for (const Slot slot : {Slot::a, Slot::b, Slot::c, Slot::d, Slot::bias}) fill(slot);
    expected_ = result_of(call_for(0, whole_.n));
  }

  /// For `batch` times `n` columns from `first` on.
  tw_call call_for(Index first, Index n, Index batch = 1) const {
    const Problem& p = whole_;
    const auto code = [](auto option) { return static_cast<std::int32_t>(option); };
    const Index step = p.trans_b == Trans::n ? p.b.ld : 1;
    return {.size = sizeof(tw_call),
            .type = code(p.type),
            .out_type = code(p.out_type),
            .trans_a = code(p.trans_a),
            .trans_b = code(p.trans_b),
            .activation = code(p.activation),
            .m = p.m,
            .n = n,
            .k = p.k,
            .batch = batch,
            .alpha = {0.7, is_complex(p.type) ? 0.3 : 0},
            .beta = {p.reads_c ? -1.3 : 0},
            .a = {memory(Slot::a), 0, p.a.ld},
            .b = {memory(Slot::b), first * step, p.b.ld, n * step},
            .c = {memory(Slot::c), first * p.m, p.m, n * p.m},
            .d = {memory(Slot::d), 0, p.m, n * p.m},
            .bias = {memory(Slot::bias)},
            .stream = stream_->native(),
            .batch_invariant = 1};
  }

  Call checked(const tw_call& call) const {
    return checked_call(call, {handle_.device().info().can(Capability::pointers)});
  }

  /// Whether a call that starts at column `first` has the bits of the wide product. Without a schedule, the
  /// library chooses.
  bool agrees(const tw_call& call, Index first, const std::optional<Schedule>& schedule = {}) {
    const Bytes found = result_of(call, schedule);
    return std::memcmp(found.data(), &expected_[first * column_bytes()], found.size()) == 0;
  }

  /// The first number of last columns that a call computes with other bits, or 0. The device compares, since
  /// all the results together are too large to download.
  Index first_width_that_differs() {
    check::Kernels kernels(handle_, whole_.type);
    const Buffer expected = handle_.device().allocate(std::ssize(expected_));
    kernels.stream().upload({expected.get()}, expected_.data(), std::ssize(expected_));
    for (Index n = 1; n <= whole_.n; ++n) {
      const Index first = whole_.n - n;
      compute(call_for(first, n));
      stream_->finish();
      const Index words = n * column_bytes() / Index{sizeof(Index)};
      const Address columns{expected.get(), first * column_bytes()};
      if (kernels.find(check::Step::scan, words, check::Inputs(words, Address{memory(Slot::d)}, columns, 0)))
        return n;
    }
    return 0;
  }

  /// Later calls are compared with this schedule's result.
  void expect(const tw_call& whole, const Schedule& schedule) { expected_ = result_of(whole, schedule); }

  Handle& handle() { return handle_; }

 private:
  void* memory(Slot slot) const { return buffers_.contains(slot) ? buffers_.at(slot).get() : nullptr; }
  Index column_bytes() const { return whole_.m * size_of(whole_.out_type); }

  void fill(Slot slot) {
    constexpr Index kPeriod = 100'003;
    const Type type = type_of(whole_, slot);
    Bytes bytes(span_of(whole_, slot) * size_of(type));
    if (bytes.empty()) return;
    std::mt19937 random(static_cast<unsigned>(slot));
    std::uniform_real_distribution<double> uniform(-1, 1);
    const HostMatrix values{bytes.data(), type};
    for (Index i = 0; i < std::min(kPeriod, span_of(whole_, slot)); ++i)
      values.set(i, 0, {uniform(random), uniform(random)});
    for (std::size_t done = kPeriod * size_of(type); done < bytes.size(); done *= 2)
      std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
    buffers_[slot] = handle_.device().allocate(std::ssize(bytes));
    stream_->upload({memory(slot)}, bytes.data(), std::ssize(bytes));
  }

  /// Returns the size of the result.
  Index compute(const tw_call& given, const std::optional<Schedule>& schedule = {}) {
    const Call call = checked(given);
    const Index bytes = call.problem.n * call.problem.batch * column_bytes();
    stream_->fill({memory(Slot::d)}, 0xff, bytes);
    if (schedule) {
      handle_.load(*schedule)->run(call.arguments, call.submission);
    } else {
      handle_.run(call.problem, call.arguments, call.submission);
    }
    return bytes;
  }

  Bytes result_of(const tw_call& given, const std::optional<Schedule>& schedule = {}) {
    Bytes result(compute(given, schedule));
    stream_->download(result.data(), {memory(Slot::d)}, std::ssize(result));
    return result;
  }

  Problem whole_;
  Handle handle_;
  std::unique_ptr<Stream> stream_;
  std::map<Slot, Buffer> buffers_;
  Bytes expected_;
};

/// Draws columns, batches and candidates, as a tuner might leave them for the device that `selector` plans
/// for.
void expect_any_candidate_to_agree(WideProduct& product, Selector& selector, Index columns, int draws) {
  std::mt19937 random(1);
  for (int draw = 0; draw < draws; ++draw) {
    const Index batch = 1 + random() % 3;
    const Index n = 1 + random() % (draw % 2 == 0 ? 8 : columns / batch);
    const Index first = random() % (columns - n * batch + 1);
    const tw_call call = product.call_for(first, n, batch);
    const Problem problem = product.checked(call).problem;
    const std::vector<Estimate> ranking = selector.rank(problem, kDefaultScratchLimit);
    const Candidate& candidate = ranking[random() % ranking.size()].candidate;
    EXPECT_TRUE(product.agrees(call, first, selector.schedule(problem, candidate, kDefaultScratchLimit)))
        << describe(problem) << " on " << candidate.text();
  }
}

class Invariance : public DeviceTest {};

TEST_P(Invariance, SlowAColumnHasTheSameBitsAloneInAnyBatchAndFromGemv) {
  WideProduct product(device_, "trans_a=T m=21 n=200 k=1100");
  for (Index n = 1; n <= 200; n += 1 + n / 8)
    EXPECT_TRUE(product.agrees(product.call_for(200 - n, n), 200 - n)) << n;
  for (const Index batch : {2, 7, 100})
    EXPECT_TRUE(product.agrees(product.call_for(0, 2, batch), 0)) << batch;

  tw_call gemv = product.call_for(5, 1, 3);
  gemv.op = TW_GEMV;
  gemv.m = 1100;
  gemv.n = 21;
  gemv.x = {gemv.b.data, gemv.b.offset, 1, gemv.b.stride};
  gemv.y = {gemv.d.data, 0, 1, gemv.d.stride};
  gemv.b = gemv.c = gemv.d = {};
  EXPECT_TRUE(product.agrees(gemv, 5));

  // The comparison does see another order.
  tw_call ordinary = product.call_for(0, 8);
  ordinary.batch_invariant = 0;
  const Candidate split = Candidate::parse("tiled:slices=4");
  EXPECT_FALSE(
      product.agrees(ordinary, 0, product.handle().schedule(product.checked(ordinary).problem, split)));
}

TEST_P(Invariance, ThoroughEveryCandidateGivesTheSameBits) {
  Selector selector(device_->info(), std::make_shared<Catalog>());
  for (const char* kind :
       {"type=bf16 out_type=f32 trans_a=T m=200 k=1096 bias=1 activation=gelu",
        "type=f16 out_type=f32 trans_b=T m=136 k=520 beta=1", "type=bf16 trans_a=T m=77 k=333",
        "type=tf32 m=64 k=300", "type=e4m3 out_type=f32 trans_a=T m=50 k=700",
        "type=f32 m=131 k=2050 beta=1 bias=1", "type=f64 trans_b=T m=9 k=5",
        "type=c32 trans_a=C m=45 k=600 beta=1"}) {
    WideProduct product(device_, fmt::format("{} n=300", kind));
    expect_any_candidate_to_agree(product, selector, 300, device_->info().is_cpu ? 12 : 40);
  }
}

TEST_P(Invariance, EveryWidthOfASmallProductGivesTheSameBits) {
  EXPECT_EQ(WideProduct(device_, "trans_a=T m=22 n=19 k=300").first_width_that_differs(), 0);
}

TW_ON_EVERY_DEVICE(Invariance);

class InvarianceOnACpu : public DeviceTest {};

TEST_P(InvarianceOnACpu, ThoroughThePortableGpuKernelGivesTheSameBitsInEveryTile) {
  const std::string key = "trans_a=T m=45 n=300 k=200 beta=1 bias=1";
  Selector selector(described_device("gfx942"), std::make_shared<Catalog>());
  WideProduct product(device_, key);
  const tw_call whole = product.call_for(0, 300);
  const Problem problem = product.checked(whole).problem;
  product.expect(whole, selector.schedule(problem, Candidate::parse("tiled"), 0));
  expect_any_candidate_to_agree(product, selector, 300, 10);
}

TW_ON_DEVICES(InvarianceOnACpu, "opencl_cpu");

/// The weights of a language model of 8 billion parameters, as m and k.
class LanguageModel : public testing::TestWithParam<std::pair<int, int>> {};

TEST_P(LanguageModel, ThoroughEveryNumberOfTokensGivesTheSameBitsOnCuda) {
  constexpr Index kMostTokens = 4096;
  const std::string id = find_device("cuda");
  if (id.empty()) GTEST_SKIP() << "this machine has no cuda device";
  const auto [m, k] = GetParam();
  WideProduct product(open_device(id), fmt::format("type=bf16 trans_a=T m={} n={} k={}", m, kMostTokens, k));
  EXPECT_EQ(product.first_width_that_differs(), 0);
}

INSTANTIATE_TEST_SUITE_P(, LanguageModel,
                         testing::Values(std::pair{6144, 4096}, std::pair{4096, 4096}, std::pair{28672, 4096},
                                         std::pair{4096, 14336}));

}  // namespace
}  // namespace tw::test
