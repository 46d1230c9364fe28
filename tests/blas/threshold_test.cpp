#include "blas/core/threshold.hpp"

#include <gmock/gmock.h>

namespace tw::dropin {
namespace {

using testing::ElementsAre;

Problem dgemm_of(Index m, Index n, Index k) {
  return normalized({.type = Type::f64, .m = m, .n = n, .k = k});
}

TEST(Threshold, RulesOutLittleWorkAndLittleWorkForEachByte) {
  EXPECT_TRUE(is_too_small(dgemm_of(255, 256, 256)));
  EXPECT_FALSE(is_too_small(dgemm_of(256, 256, 256)));
  EXPECT_TRUE(is_too_small(dgemm_of(100000, 100000, 8)));
}

TEST(Threshold, RacesOnceAtEachSizeAndNoFurtherThanTheCallsGo) {
  std::vector<Index> races;
  const auto wins_from_512 = [&](Index order) { return races.emplace_back(order) >= 512; };
  Threshold threshold;
  EXPECT_FALSE(threshold.favours_device(dgemm_of(300, 300, 300), wins_from_512));
  EXPECT_THAT(races, ElementsAre(64, 128, 256));
  EXPECT_TRUE(threshold.favours_device(dgemm_of(9000, 9000, 9000), wins_from_512));
  EXPECT_TRUE(threshold.favours_device(dgemm_of(512, 512, 512), wins_from_512));
  EXPECT_FALSE(threshold.favours_device(dgemm_of(9000, 9000, 64), wins_from_512));
  EXPECT_THAT(races, ElementsAre(64, 128, 256, 512));
}

TEST(Threshold, GivesUpOnADeviceThatAlwaysLoses) {
  Index largest = 0;
  EXPECT_FALSE(Threshold().favours_device(dgemm_of(50000, 50000, 50000), [&](Index order) {
    largest = order;
    return false;
  }));
  EXPECT_EQ(largest, Threshold::kLastOrder);
}

}  // namespace
}  // namespace tw::dropin
