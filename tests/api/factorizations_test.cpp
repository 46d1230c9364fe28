#include "api/fixture.hpp"

namespace tw::test {
namespace {

using Integers = std::vector<std::int32_t>;

class Factorizations : public ApiTest {
 protected:
  /// On a 2 x 2 A, and one right-hand side. Pivots and `info` start at -1.
  tw_call call_on(tw_op op, const Floats& a, const Floats& b = {0, 0, 0, 0}) {
    tw_call call = TW_CALL_INIT;
    call.op = op;
    call.type = TW_F32;
    call.m = 2;
    call.n = op == TW_POSV || op == TW_GESV ? 1 : 2;
    call.a = tilewright::matrix(bench_->upload(a), 2);
    call.b = tilewright::matrix(bench_->upload(b), 2);
    call.pivots = {bench_->upload(Integers{-1, -1})};
    call.info = {bench_->upload(Integers{-1})};
    call.stream = bench_->stream().native();
    return call;
  }

  std::int32_t info_of(const tw_call& call) { return bench_->read<std::int32_t>(call.info.data, 1)[0]; }
};

TEST_P(Factorizations, SlowSolveAndInvert) {
  tw_call lu = call_on(TW_GESV, {1, 2, 3, 2}, {7, 6, 0, 0});
  api_->execute(lu);
  EXPECT_EQ(bench_->read(lu.a.data, 4), (Floats{2, 0.5, 2, 2}));
  EXPECT_EQ(bench_->read<std::int32_t>(lu.pivots.data, 2), (Integers{2, 2}));
  EXPECT_EQ(bench_->read(lu.b.data, 2), (Floats{1, 2}));
  EXPECT_EQ(info_of(lu), 0);
  lu.op = TW_GETRI;
  lu.n = 2;
  api_->execute(lu);
  EXPECT_EQ(bench_->read(lu.b.data, 4), (Floats{-0.5, 0.5, 0.75, -0.25}));

  const tw_call cholesky = call_on(TW_POSV, {4, 2, -99, 5}, {8, 12});
  api_->execute(cholesky);
  EXPECT_EQ(bench_->read(cholesky.a.data, 4), (Floats{2, 1, -99, 2}));
  EXPECT_EQ(bench_->read(cholesky.b.data, 2), (Floats{1, 2}));

  tw_call by_rows = call_on(TW_POTRF, {4, -99, 2, 5});
  by_rows.layout = TW_ROW_MAJOR;
  api_->execute(by_rows);
  EXPECT_EQ(bench_->read(by_rows.a.data, 4), (Floats{2, -99, 1, 2}));
}

TEST_P(Factorizations, SlowAnEmptyMatrixSucceeds) {
  for (const tw_op op : {TW_POTRF, TW_GETRF, TW_GETRI, TW_POSV, TW_GESV}) {
    tw_call call = call_on(op, {0});
    call.m = call.n = 0;
    api_->execute(call);
    EXPECT_EQ(info_of(call), 0) << op;
  }
  tw_call no_right_hand_side = call_on(TW_GESV, {1, 2, 2, 4});
  no_right_hand_side.n = 0;
  api_->execute(no_right_hand_side);
  EXPECT_EQ(info_of(no_right_hand_side), 2);
}

TEST_P(Factorizations, ABadArgumentIsNamedAndNothingIsWritten) {
  const std::map<std::string, std::function<void(tw_call&)>> spoilers = {
      {"pivots.data is null", [](tw_call& call) { call.pivots = {}; }},
      {"info.data is null", [](tw_call& call) { call.info = {}; }},
      {"ldb", [](tw_call& call) { call.b.ld = 1; }},
      {"gesv takes f32, f64, c32 or c64", [](tw_call& call) { call.type = TW_F16; }},
      {"gesv is column-major only", [](tw_call& call) { call.layout = TW_ROW_MAJOR; }},
      {"a.stride is 0", [](tw_call& call) { call.batch = 2; }},
      {"b must lie apart from a", [](tw_call& call) { call.b = call.a; }}};
  for (const auto& [message, spoil] : spoilers) {
    const tw_call sound = call_on(TW_GESV, {1, 2, 3, 2});
    tw_call call = sound;
    spoil(call);
    EXPECT_NE(tw_execute(api_->get(), &call), TW_SUCCESS) << message;
    EXPECT_NE(std::string(tw_last_error()).find(message), std::string::npos) << tw_last_error();
    EXPECT_EQ(bench_->read(sound.a.data, 4), (Floats{1, 2, 3, 2}));
    EXPECT_EQ(info_of(sound), -1);
  }
}

TW_ON_EVERY_DEVICE(Factorizations);

}  // namespace
}  // namespace tw::test
