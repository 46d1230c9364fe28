#include <bit>
#include <cmath>
#include <complex>

#include "api/fixture.hpp"

// Inputs on which matrix kernels are known to go wrong, through the C API and on every family.
namespace tw::test {
namespace {

using Halves = std::vector<std::uint16_t>;

/// For whole numbers from 0 to 2048, followed by `padding` NaNs.
Halves as_f16(const Floats& values, Index padding) {
  Halves halves;
  for (const float value : values) {
    halves.push_back(value == 0 ? 0 : (std::bit_cast<std::uint32_t>(value) >> 13) - ((127 - 15) << 10));
  }
  halves.insert(halves.end(), padding, 0x7E00);
  return halves;
}

/// `values` as columns `ld` apart from `offset` on, in a buffer that otherwise holds -99.
Floats embedded(const Floats& values, Index rows, Index offset, Index ld) {
  Floats buffer(offset + std::ssize(values) / rows * ld + 8, -99);
  for (Index i = 0; i < std::ssize(values); ++i) buffer[offset + i % rows + i / rows * ld] = values[i];
  return buffer;
}

class Results : public ApiTest {
 protected:
  void expect_ramp(const std::vector<Route>& all, const tw_call& call) {
    expect_on(all, call, Floats(call.m * call.n, NAN), ramp_product(call.m, call.n, call.k));
  }

  void expect_k_tail(Index padding) {
    tw_call call = bench_->gemm(128, 24, 33, {0}, {0});
    call.type = TW_F16;
    call.out_type = TW_F32;
    call.trans_b = TW_TRANS;
    call.a.data = bench_->upload(as_f16(ramp_a(128, 33), padding));
    call.b = tilewright::matrix(bench_->upload(as_f16(ramp_b(33, 24, Trans::t), padding)), 24);
    expect_ramp(routes(call), call);
    EXPECT_EQ(bench_->read(call.c.data, 128 * 24).back(), 164736);
  }

  template <class Real>
  void expect_c_unread() {
    using Values = std::vector<std::complex<Real>>;
    tw_call call = bench_->gemm(17, 9, 3, {0}, {0});
    call.type = tilewright::type_of<std::complex<Real>>;
    call.a.data = bench_->upload(Values(17 * 3, {1, 1}));
    call.b.data = bench_->upload(Values(3 * 9, {1, 1}));
    call.c.data = bench_->upload(Values(17 * 9));
    expect_on(routes(call), call, Values(17 * 9, {NAN, NAN}), Values(17 * 9, {0, 6}));
  }
};
TW_ON_EVERY_DEVICE(Results);

TEST_P(Results, OddSizes) {
  for (const bool transposed_a : {false, true}) {
    const Trans trans_a = transposed_a ? Trans::t : Trans::n;
    const Trans trans_b = transposed_a ? Trans::n : Trans::t;
    for (Index n = 1; n <= 35; ++n) {
      tw_call call = bench_->gemm(13, n, 5, ramp_a(13, 5, trans_a), ramp_b(5, n, trans_b));
      (transposed_a ? call.trans_a : call.trans_b) = TW_TRANS;
      call.a.ld = transposed_a ? 5 : 13;
      call.b.ld = transposed_a ? 5 : n;
      expect_ramp(routes(call), call);
    }
  }
  EXPECT_EQ(ramp_product(13, 19, 5).back(), 1300);
}

TEST_P(Results, KTailBeforeNans) { expect_k_tail(128 * 128); }

TEST_P(Results, KTailAtTheBuffersEnd) { expect_k_tail(0); }

TEST_P(Results, SlowKTailUnderAMemoryChecker) {
  if (GetParam() == "opencl_gpu") GTEST_SKIP() << "the simulator stands for every OpenCL device";
  std::vector<std::string> command = {"oclgrind"};
  if (is_cuda()) command = {"compute-sanitizer", "--error-exitcode", "9", "--report-api-errors", "no"};
  command.insert(command.end(),
                 {build_folder() / "bin" / "test_api",
                  std::string("--gtest_filter=*.KTailAtTheBuffersEnd/") + (is_cuda() ? "cuda" : "opencl*")});
  const Outcome outcome = run_program(command);
  if (outcome.status == 127) GTEST_SKIP() << command.front() << " is not installed";
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_NE(outcome.out.find("[       OK ]"), std::string::npos) << outcome.out;
  EXPECT_EQ(outcome.err.find("Invalid"), std::string::npos) << outcome.err.substr(0, 2000);
}

TEST_P(Results, OffsetsLeaveOtherCellsAlone) {
  for (const Index gap : {0, 2}) {
    tw_call call = bench_->gemm(9, 6, 4, {0}, {0});
    const Floats before = embedded(Floats(9 * 6, -99), 9, 7, 9 + gap);
    call.a = tilewright::matrix(bench_->upload(embedded(ramp_a(9, 4), 9, 3, 9 + gap)), 9 + gap, 3);
    call.b = tilewright::matrix(bench_->upload(embedded(ramp_b(4, 6), 4, 5, 4 + gap)), 4 + gap, 5);
    call.c = tilewright::matrix(bench_->upload(before), 9 + gap, 7);
    expect_on(routes(call), call, before, embedded(ramp_product(9, 6, 4), 9, 7, 9 + gap));
  }
  EXPECT_EQ(ramp_product(9, 6, 4).back(), 234);
}

TEST_P(Results, BetaZeroDoesNotReadC) {
  expect_c_unread<float>();
  if (device_->info().f64_rate > 0) expect_c_unread<double>();
}

TEST_P(Results, AlphaZeroAndKZeroDoNotReadAOrB) {
  tw_call call = bench_->gemm(8, 8, 8, Floats(64, NAN), Floats(64, NAN));
  call.beta.real = 2;
  call.alpha.real = 0;
  expect_on({routes(call).front()}, call, Floats(64, 3), Floats(64, 6));

  call.alpha = {.real = 1, .device = {bench_->upload(Floats{0})}};
  expect_on(routes(call), call, Floats(64, 3), Floats(64, 6));

  call.alpha = {1};
  call.k = 0;
  expect_on(routes(call), call, Floats(64, 3), Floats(64, 6));
  call.a = call.b = {};
  expect_on(routes(call), call, Floats(64, 3), Floats(64, 6));
}

TEST_P(Results, SlowOffsetsPast32Bits) {
  constexpr Index kLd = Index{1} << 26;
  constexpr Index kBytes = (32 * kLd + 4) * 2;
  constexpr std::uint16_t kOne = 0x3F80, kTwo = 0x4000, k33 = 0x4204, k34 = 0x4208;  // as bf16
  if (device_->info().max_allocation_bytes < kBytes)
    GTEST_SKIP() << "the device has no room for 4 GiB in a buffer";
  tw_call call = bench_->gemm(4, 4, 33, {0}, {0});
  call.type = TW_BF16;
  call.a = tilewright::matrix(bench_->allocate(kBytes), kLd);
  call.b.data = bench_->upload(Halves(33 * 4, kOne));
  const auto fill_column = [&](Index p, std::uint16_t value) {
    bench_->stream().upload({call.a.data, p * kLd * 2}, Halves(4, value).data(), 8);
  };
  for (Index p = 0; p < 33; ++p) fill_column(p, kOne);
  expect_on(routes(call), call, Halves(16), Halves(16, k33));
  fill_column(32, kTwo);  // an address that wraps round would find the first column instead
  expect_on(routes(call), call, Halves(16), Halves(16, k34));
}

TEST_P(Results, EdgeTiles) {
  for (const Index m : {127, 128, 129, 1153}) {
    for (const Index n : {127, 128, 129, 1153}) {
      const tw_call call = bench_->gemm(m, n, 3, ramp_a(m, 3), ramp_b(3, n));
      std::vector<Route> all = routes(call);
      for (const char* candidate : {"tiled:tile_m=32,tile_n=128", "tiled:tile_m=128,tile_n=32"}) {
        all.push_back(forced(call, Candidate::parse(candidate)).value());
      }
      expect_ramp(all, call);
    }
  }
}

TEST_P(Results, RowMajorOneLiner) {
  const tw_call call = bench_->gemm(5, 6, 7, ramp_a(5, 7, Trans::t), ramp_b(7, 6, Trans::t));
  ASSERT_EQ(tw_gemm(api_->get(), TW_F32, TW_ROW_MAJOR, TW_NO_TRANS, TW_NO_TRANS, 5, 6, 7, 2, call.a.data, 7,
                    call.b.data, 6, 3, call.c.data, 6, call.stream),
            TW_SUCCESS);
  const Floats product = ramp_product(5, 6, 7);
  EXPECT_EQ(bench_->read(call.c.data, 30),
            matrix_of(
                5, 6, [&](Index i, Index j) { return 2 * product[i + 5 * j] - 3; }, Trans::t));
}

TEST_P(Results, TrsmOneLiner) {
  void* const a = bench_->upload(Floats{2, NAN, 1, 4});  // rows (2 .) and (1 4)
  void* const b = bench_->upload(Floats{1, 2, 3, 8.5, 11, 13.5});
  ASSERT_EQ(tw_trsm(api_->get(), TW_F32, TW_ROW_MAJOR, TW_LEFT, TW_LOWER, TW_NO_TRANS, TW_NON_UNIT, 2, 3, 2,
                    a, 2, b, 3, bench_->stream().native()),
            TW_SUCCESS)
      << tw_last_error();
  EXPECT_EQ(bench_->read(b, 6), (Floats{1, 2, 3, 4, 5, 6}));
}

TEST_P(Results, SeparateOutputLeavesCAlone) {
  tw_call call = bench_->gemm(5, 6, 7, ramp_a(5, 7), ramp_b(7, 6));
  const Floats c = embedded(ramp_product(5, 6, 7), 5, 0, 8);
  call.d = std::exchange(call.c, tilewright::matrix(bench_->upload(c), 8));
  call.beta.device.data = bench_->upload(Floats{-1});
  for (const Route& route : routes(call)) {
    bench_->write(call.d.data, Floats(30, NAN));
    route.run(call);
    EXPECT_EQ(bench_->read(call.d.data, 30), Floats(30, 0)) << route.name;
    EXPECT_EQ(bench_->read(call.c.data, std::ssize(c)), c) << route.name;
  }
}

TEST_P(Results, BatchesByStrideAndByTable) {
  tw_call call = bench_->gemm(2, 1, 2, {1, 2, 1, 2, 3, 4, 3, 4, 5, 6, 5, 6}, {1, 10});
  call.batch = 3;
  call.a.stride = 4;
  call.c = tilewright::matrix(bench_->upload(Floats(6)), 2, 0, 2);
  expect_on(routes(call), call, Floats(6, NAN), Floats{11, 22, 33, 44, 55, 66});

  const std::vector<Index> offsets = {8, 0, 4};
  auto* const first = static_cast<float*>(call.a.data);
  call.a.table = is_cuda() ? bench_->upload(std::vector{first + 8, first, first + 4})
                           : static_cast<const void*>(offsets.data());
  expect_on(routes(call), call, Floats(6, NAN), Floats{55, 66, 11, 22, 33, 44});
}

TEST_P(Results, KeepsToTheCallersWorkspace) {
  constexpr Index kGuardFloats = 4096;
  tw_call call = bench_->gemm(16, 16, 8192, Floats(16 * 8192, 1), Floats(16 * 8192, 1));
  for (const Index floats : {0, 1024, 1 << 18}) {
    call.workspace = {bench_->upload(Floats(floats + kGuardFloats, -99))};
    call.workspace_bytes = floats * 4;
    api_->execute(call);
    EXPECT_EQ(bench_->read(call.c.data, 256), Floats(256, 8192));
    const Floats workspace = bench_->read(call.workspace.data, floats + kGuardFloats);
    EXPECT_EQ(std::count(workspace.begin() + floats, workspace.end(), -99), kGuardFloats);
    bench_->write(call.c.data, Floats(256, NAN));
  }
}

}  // namespace
}  // namespace tw::test
