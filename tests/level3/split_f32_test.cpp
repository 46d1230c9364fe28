#include <limits>

#include "fixture.hpp"

namespace tw::test {
namespace {

class SplitF32 : public Level3Test {};

TEST_P(SplitF32, ExtremeValuesStayInTheirRows) {
  if (device_->info().sm != 90) GTEST_SKIP() << "only Hopper splits";
  using Limits = std::numeric_limits<float>;
  const std::array<float, 5> firsts = {Limits::max(), 0x1.000804p-100F, 1 + 0x1p-20F, Limits::infinity(),
                                       Limits::quiet_NaN()};
  HostCall call{.problem = {.m = 5, .n = 2, .k = 40, .math = Math::split},
                .a = {5, 40, 0},
                .b = {40, 2, 0.25},
                .c = {5, 2, kNaN},
                .beta = 0,
                .candidate = Candidate::parse("split_f32:tile_m=64,tile_n=64,warpgroups=1")};
  for (Index row = 0; row < 5; ++row) call.a(row, 0) = firsts[row];
  const Matrix result = run(call);
  EXPECT_NEAR(static_cast<double>(result(0, 1).real() / firsts[0]), 0.25, 0x1p-23);
  EXPECT_EQ(result(1, 1).real(), firsts[1] / 4);
  EXPECT_EQ(result(2, 1).real(), firsts[2] / 4);
  EXPECT_FALSE(std::isfinite(result(3, 1).real()));
  EXPECT_TRUE(std::isnan(result(4, 1).real()));
}

TW_ON_DEVICES(SplitF32, "cuda");

}  // namespace
}  // namespace tw::test
