#include "profile/collect/cuda/metric_set.hpp"

#include <gtest/gtest.h>

namespace tw::profile::cuda {
namespace {

TEST(ProfileMetricSet, KeepsGoodNamesAfterABadOneSlow) {
  const MetricSet metrics(CUPTI_PROFILER_TYPE_RANGE_PROFILER, "GH100", {},
                          {"nonsense", "dram__bytes_read", "dram__bytes_read.sum", "dram__bytes_read.sum"});
  EXPECT_EQ(metrics.names().size(), 1U);
  EXPECT_TRUE(metrics.has("dram__bytes_read.sum"));
  EXPECT_FALSE(metrics.configuration().empty());
}

TEST(ProfileMetricSet, SharesAPassBetweenMetricsSlow) {
  for (const char* chip : {"GA100", "GH100"}) {
    const MetricSet metrics(CUPTI_PROFILER_TYPE_PM_SAMPLING, chip, {},
                            {"sm__cycles_active.avg", "dram__bytes_read.sum", "dram__bytes_write.sum"});
    EXPECT_EQ(metrics.names().size(), 3U) << chip;
    EXPECT_EQ(metrics.passes(), 1U) << chip;
  }
}

}  // namespace
}  // namespace tw::profile::cuda
