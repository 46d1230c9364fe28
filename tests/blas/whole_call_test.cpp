// Calls that go to the helper whole, as the Python package's do.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "blas/core/offloader.hpp"
#include "problem/error.hpp"
#include "support/support.hpp"

namespace tw::dropin {
namespace {

class WholeCalls : public test::DeviceTest {};

// Large enough for several lanes. A is a column and B a row, so there is little to compute.
TEST_P(WholeCalls, ReadAndWriteStridedOperandsOrLeaveThemAlone) {
  constexpr Index kOrder = 1500;
  constexpr Index kLd = kOrder + 1;
  std::vector<float> ramp(2 * kOrder);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  std::vector<float> c(kLd * kOrder, 7);
  const auto bytes_of = [](float* numbers) { return reinterpret_cast<std::byte*>(numbers); };
  const HostArray column{
      .data = bytes_of(ramp.data()), .type = Type::f32, .extent = {kOrder, 1}, .row_step = 2};
  const HostArray row{bytes_of(&ramp[kOrder - 1]), Type::f32, {1, kOrder}, -1};
  const HostArray result{bytes_of(c.data()), Type::f32, {kOrder, kOrder}, kLd};
  const WholeOperand operands[] = {
      {{Slot::a}, column}, {{Slot::b}, row}, {{Slot::c, Slot::d}, result, result}};
  const RemoteCall steps[] = {{.problem = normalized({.m = kOrder, .n = kOrder, .k = 1}), .beta = 1}};

  Offloader offloader({test::build_folder() / "lib", kMostLanes, device_id_});
  std::vector<WholeOperand> too_large(std::begin(operands), std::end(operands));
  too_large.push_back({{Slot::bias}, {}, HostArray{.type = Type::f32, .extent = {1 << 23, 1 << 23}}});
  EXPECT_THROW(offloader.run_whole(steps, too_large, kMostLanes), Error);
  EXPECT_EQ(std::ranges::count(c, 7), std::ssize(c));

  offloader.run_whole(steps, operands, kMostLanes);
  Index wrong = 0;
  for (Index j = 0; j < kOrder; ++j) {
    for (Index i = 0; i < kLd; ++i)
      wrong += c[j * kLd + i] != static_cast<float>(7 + (i < kOrder ? 2 * i * (kOrder - 1 - j) : 0)) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0);
}

TW_ON_EVERY_DEVICE(WholeCalls);

// Large arrays are copied in three parts: up to a cache line, whole lines, and the rest.
TEST(HostArray, UnpacksALargeOneAtAnyAlignmentAndFindsAnInfinityInAnyPart) {
  constexpr Index kRows = 301;
  std::vector<float> packed(kRows);
  for (Index shift = 1; shift <= 16; ++shift) {
    for (Index bad = -1; bad < kRows; ++bad) {
      std::iota(packed.begin(), packed.end(), 1.0F);
      if (bad >= 0) packed[bad] = INFINITY;
      std::vector<float> found(shift + kRows + 1);
      std::vector<float> expected = found;
      std::ranges::copy(packed, &expected[shift]);
      const HostArray array{reinterpret_cast<std::byte*>(&found[shift]), Type::f32, {kRows, 10000}, kRows};
      ASSERT_EQ(array.unpack(reinterpret_cast<const std::byte*>(packed.data()), 0, 1), bad < 0);
      ASSERT_EQ(found, expected);
    }
  }
}

TEST(HostArray, FindsAnyInfinityOrNanAndLooksOnlyAtItsTriangle) {
  const auto check = []<class Real>(Type type, Real /*zero*/) {
    for (int place = 0; place < 9; ++place) {
      for (const Real bad : {Real(INFINITY), Real(-INFINITY), Real(NAN)}) {
        std::vector<Real> packed(9, -std::numeric_limits<Real>::max());
        packed[place] = bad;
        const auto* const bytes = reinterpret_cast<const std::byte*>(packed.data());
        auto* const data = reinterpret_cast<std::byte*>(packed.data());
        EXPECT_FALSE((HostArray{data, type, {3, 3}, 3}.is_finite(bytes, 0, 3)));
        EXPECT_EQ((HostArray{data, type, {3, 3}, 3, Uplo::lower}.is_finite(bytes, 0, 3)),
                  place % 3 < place / 3);
        std::vector<Real> copy(9);
        for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
          const bool counts = uplo == Uplo::lower ? place % 3 > place / 3 : place % 3 < place / 3;
          EXPECT_EQ(
              (HostArray{data, type, {3, 3}, 3, uplo}.pack(reinterpret_cast<std::byte*>(copy.data()), 0, 3)),
              !counts);
        }
      }
    }
  };
  check(Type::f32, 0.0F);
  check(Type::f64, 0.0);
}

}  // namespace
}  // namespace tw::dropin
