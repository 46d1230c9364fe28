#include "measure/trial.hpp"

#include <cmath>
#include <set>
#include <thread>

#include "device/backends.hpp"
#include "measure/timing.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

enum class Fault : std::uint8_t {
  none,
  edge_tile,
  dropped_k_tail,
  unwritten_element,
  write_past_the_end,
  write_in_padding,
  write_to_input,
  reads_c_at_beta_0,
  ignores_beta,
  reads_past_k,
  low_precision,
};

/// An f32 NN GEMM on the host, with one fault planted.
Contestant planted(const Problem& p, Fault fault) {
  const auto run = [p, fault](const Arguments& arguments, const Submission& /*submission*/) {
    const auto at = [&](Slot slot) {
      return reinterpret_cast<float*>(static_cast<char*>(arguments[slot].base) + arguments[slot].offset);
    };
    float* const a = at(Slot::a);
    const float* const b = at(Slot::b);
    float* const d = at(Slot::d);
    const auto alpha = static_cast<float>(arguments.alpha.value.real());
    const float beta = fault == Fault::ignores_beta ? 0 : static_cast<float>(arguments.beta.value.real());
    const Index depth = p.k - (fault == Fault::dropped_k_tail ? 1 : 0);
    const auto input = [&](float x) {
      return fault == Fault::low_precision ? std::round(x * 2048) / 2048 : x;
    };
    for (Index j = 0; j < p.n; ++j) {
      for (Index i = 0; i < p.m; ++i) {
        if (fault == Fault::unwritten_element && i == 3 && j == 2) continue;
        const Index row = fault == Fault::edge_tile && i >= 32 && j >= 16 ? 31 : i;
        float sum = fault == Fault::reads_past_k ? 0 * a[i + p.k * p.a.ld] : 0;
        for (Index q = 0; q < depth; ++q) sum += input(a[row + q * p.a.ld]) * b[q + j * p.b.ld];
        float& out = d[i + j * p.d.ld];
        out = alpha * sum + (beta != 0 || fault == Fault::reads_c_at_beta_0 ? beta * out : 0);
      }
    }
    if (fault == Fault::write_past_the_end) d[p.n * p.d.ld] = 0;
    if (fault == Fault::write_in_padding) d[p.m] = a[p.m];
    if (fault == Fault::write_to_input) a[5] = 7;
  };
  return {run, true};
}

/// Another device, which claims to have no f64.
class WithoutDoubles final : public Device {
 public:
  explicit WithoutDoubles(std::shared_ptr<Device> device) : real_(std::move(device)), info_(real_->info()) {
    info_.f64_rate = 0;
  }
  const DeviceInfo& info() const override { return info_; }
  void* native_context() const override { return real_->native_context(); }
  const Compiler& compiler() const override { return real_->compiler(); }
  std::shared_ptr<Kernel> load(const KernelSource& source, const Binary& binary) override {
    return real_->load(source, binary);
  }
  std::unique_ptr<Executable> link(Schedule schedule, std::vector<std::shared_ptr<Kernel>> kernels) override {
    return real_->link(std::move(schedule), std::move(kernels));
  }
  Buffer allocate(Index bytes) override { return real_->allocate(bytes); }
  std::optional<Index> size_of_buffer(void* base) const override { return real_->size_of_buffer(base); }
  std::unique_ptr<Stream> create_stream() override { return real_->create_stream(); }

 private:
  std::shared_ptr<Device> real_;
  DeviceInfo info_;
};

void expect_selected_kernels_pass(Handle& handle, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    const Problem problem = from_key(key);
    const Contestant ours =
        contestant_of(handle.load(handle.schedule(problem, handle.select(problem).candidate)));
    EXPECT_EQ(Trial(handle, problem).check(ours), std::nullopt) << key;
  }
}

class Trials : public DeviceTest {};

TEST_P(Trials, CatchPlantedFaults) {
  Handle handle(device_, std::make_shared<Catalog>());
  const Problem problem = from_key("type=f32 m=33 n=17 k=129 lda=35 ldc=34");
  Trial trial(handle, problem);
  const std::pair<Fault, const char*> cases[] = {
      {Fault::edge_tile, "D(32, 16) is"},
      {Fault::dropped_k_tail, "integer data, alpha 1, beta 0"},
      {Fault::unwritten_element, "D(3, 2) is nan"},
      {Fault::write_past_the_end, "a stray write about 2312 bytes from the start of D"},
      {Fault::write_in_padding, "a stray write about 128 bytes from the start of D"},
      {Fault::write_to_input, "a stray write about 16 bytes from the start of A"},
      {Fault::reads_c_at_beta_0, "nan"},
      {Fault::ignores_beta, "integer data, alpha -2, beta 3"},
      {Fault::reads_past_k, "nan"},
      {Fault::low_precision, "random data"}};
  for (const auto& [fault, words] : cases) {
    const std::string found = trial.check(planted(problem, fault)).value_or("nothing");
    EXPECT_NE(found.find(words), std::string::npos) << "wanted '" << words << "', but found: " << found;
    EXPECT_EQ(trial.check(planted(problem, Fault::none)), std::nullopt);
  }
}

TEST_P(Trials, CatchOneDroppedProductOfAMillion) {
  Handle handle(device_, std::make_shared<Catalog>());
  const Problem problem = from_key("type=f32 m=2 n=2 k=1000001");
  Trial trial(handle, problem);
  EXPECT_EQ(trial.check(planted(problem, Fault::none)), std::nullopt);
  EXPECT_NE(trial.check(planted(problem, Fault::dropped_k_tail)), std::nullopt);
}

TEST_P(Trials, CatchASolveThatDoesNothing) {
  Handle handle(device_, std::make_shared<Catalog>());
  for (const char* key :
       {"op=trsm type=f64 diag=U m=40 n=3", "op=trtri type=f32 n=20", "op=trmm type=c32 m=9 n=9"})
    EXPECT_NE(Trial(handle, from_key(key)).check({[](const Arguments&, const Submission&) {}}), std::nullopt)
        << key;
}

TEST_P(Trials, ThoroughPassOurKernelsInEveryNarrowTypeAndEpilogue) {
  Handle handle(device_, std::make_shared<Catalog>());
  expect_selected_kernels_pass(
      handle, {"type=f16 m=70 n=33 k=900 bias=1 activation=gelu align_a=2",
               "type=bf16 m=70 n=33 k=5000 bias=1 activation=relu ldd=72",
               "type=e4m3 trans_a=T m=40 n=33 k=200", "type=i8 m=40 n=33 k=500 batch=3 stride_a=0",
               "type=f32 m=4 n=5 k=6 batch=4 lda=16 stride_a=4 ldc=16 stride_c=4", "type=f32 m=4 n=5 k=0",
               "op=gemmt type=f32 uplo=U n=30 k=9 batch=5 indirect=1"});
}

TEST_P(Trials, SlowPassOurKernelsForTriangles) {
  Handle handle(device_, std::make_shared<Catalog>());
  expect_selected_kernels_pass(
      handle, {"op=trsm type=f32 m=700 n=20", "op=trsm type=c32 side=R uplo=U m=9 n=80 batch=2",
               "op=trtri type=f32 n=150", "op=trtri type=f32 diag=U n=7 batch=40"});
}

TEST_P(Trials, ThoroughWorkOnADeviceWithoutDoubles) {
  Handle handle(std::make_shared<WithoutDoubles>(device_), std::make_shared<Catalog>());
  const Problem problem = from_key("type=f32 m=33 n=17 k=129");
  Trial trial(handle, problem);
  EXPECT_EQ(trial.check(planted(problem, Fault::none)), std::nullopt);
  EXPECT_NE(trial.check(planted(problem, Fault::low_precision)), std::nullopt);
  expect_selected_kernels_pass(handle, {"type=i8 m=40 n=33 k=300000"});
  EXPECT_THROW(Trial(handle, from_key("type=f64 m=1 n=1 k=1")), Error);
}

TEST_P(Trials, RefuseAProblemThatIsTooLarge) {
  Handle handle(device_, std::make_shared<Catalog>());
  try {
    const Trial trial(handle, from_key("type=c64 m=100000000 n=100000000 k=100000000"));
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), TW_OUT_OF_MEMORY) << error.what();
  }
}

TEST_P(Trials, TimeContestantsInTurnOnRotatingBuffers) {
  Handle handle(device_, std::make_shared<Catalog>());
  std::string order;
  std::vector<Index> offsets;
  const auto recorder = [&](char letter) {
    return Contestant{[&, letter](const Arguments& arguments, const Submission& /*submission*/) {
                        order += letter;
                        offsets.push_back(arguments[Slot::a].offset);
                      },
                      true};
  };
  const std::vector<Contestant> field = {recorder('a'), recorder('b'), recorder('c')};
  EXPECT_EQ(Trial(handle, from_key("type=f32 m=256 n=256 k=256")).time(field, {3, 0}).size(), 3U);
  EXPECT_EQ(order.substr(order.size() - 9), "abcbcacab");
  EXPECT_EQ(std::set(offsets.end() - 9, offsets.end()).size(), 9U);
}

TEST_P(Trials, TimeOnATriangleWhereTheyAreToldTo) {
  Handle handle(device_, std::make_shared<Catalog>());
  Trial trial(handle, from_key("m=3 n=3 k=3"));
  trial.keep_triangle(Slot::b, Uplo::upper);
  std::set<std::string> seen;
  const auto look = [&](const Arguments& arguments, const Submission& /*submission*/) {
    std::string pattern;
    for (const Address& address : {arguments[Slot::a], arguments[Slot::b]}) {
      for (const float value :
           std::span(reinterpret_cast<float*>(static_cast<char*>(address.base) + address.offset), 9))
        pattern += value == 0 ? '.' : 'x';
    }
    seen.insert(pattern);
  };
  trial.time(std::array{Contestant{look, true}}, {1, 100});
  EXPECT_EQ(seen, std::set<std::string>{"xxxxxxxxxx..xx.xxx"});
}

TEST_P(Trials, CallAPeerThatIsFarBehindOnlyTwice) {
  Handle handle(device_, std::make_shared<Catalog>());
  int calls = 0;
  const Contestant quick{[](const Arguments&, const Submission&) {}, true};
  const Contestant slow{[&](const Arguments&, const Submission&) {
                          if (++calls > 1) std::this_thread::sleep_for(std::chrono::milliseconds(510));
                        },
                        true};
  EXPECT_GE(Trial(handle, from_key("op=syev n=4")).time(std::vector{quick, slow}, {9, 0})[1].us, 510e3);
  EXPECT_EQ(calls, 2);
}

TW_ON_EVERY_DEVICE(Trials);

TEST(Timings, AreAMedianWithItsSpread) {
  const Timing timing = summarize({100, 9, 10, 11, 1});
  EXPECT_DOUBLE_EQ(timing.us, 10);
  EXPECT_DOUBLE_EQ(timing.spread, 0.2);
}

#ifdef TILEWRIGHT_WITH_CUDA
TEST(CheckKernels, CompileForCuda) {
  for (const std::string name : {"fill", "scan", "expand", "multiply", "compare"}) {
    for (const Index wide : {0, 1}) {
      KernelSource source{"check/" + name + ".cl", "check_" + name};
      source.define("WIDE", wide).define("THREADS", 128).define("RUN", 1);
      source.define("ROWS", 8).define("COLUMNS", 4).define("COMPENSATED", 1);
      EXPECT_FALSE(cuda::make_compiler(90)->compile(source).empty());
    }
  }
}
#endif

}  // namespace
}  // namespace tw::test
