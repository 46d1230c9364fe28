#include "fit/fit.hpp"

#include <gtest/gtest.h>

#include <random>

#include "fit/constants.hpp"
#include "problem/error.hpp"
#include "runtime/selector.hpp"

namespace tw::fit {
namespace {

class CostModelFit : public testing::Test {
 protected:
  ~CostModelFit() override { fitted = {}; }

  /// What `bench` would report if the model were right as it now is, but for 1% of noise.
  Json report_of(std::string_view family, int problems) {
    Selector selector(device_, std::make_shared<Catalog>());
    Json results = Json::array();
    for (int i = 0; i < problems; ++i) {
      const auto size = [&] { return static_cast<Index>(16 * (4 + random_() % 300)); };
      const Problem problem = normalized({.type = Type::bf16,
                                          .trans_a = Trans::t,
                                          .m = size(),
                                          .n = size() / (1 + i % 3 * 20),
                                          .k = size()});
      std::vector<Estimate> ranking = selector.rank(problem, kDefaultScratchLimit);
      std::erase_if(ranking, [&](const Estimate& one) { return one.candidate.family->name() != family; });
      for (std::size_t place = 0; place < ranking.size(); place = 2 * place + 1) {
        Json& result = results.emplace_back(to_json(problem));
        result["kernel"] = ranking[place].candidate.text();
        result["us"] = ranking[place].us * std::exp(std::normal_distribution(0.0, 0.01)(random_));
      }
    }
    return {{"device", device_.name}, {"results", results}};
  }

  DeviceInfo device_ = described_device("sm_90a");
  std::mt19937 random_{1};
};

TEST_F(CostModelFit, FindsTheConstantsBehindSyntheticTimes) {
  fitted.hopper.start_us = 4;
  fitted.hopper.tensor_power = 1.6;
  fitted.hopper.stream_cost = 1.4;
  const std::vector<Sample> samples = samples_in(report_of("hopper", 90), device_);
  const std::vector<Sample> others = samples_in(report_of("hopper", 6), device_);
  fitted = {};
  EXPECT_GT(quality_of(others, device_).error, 0.1);

  refit(samples, device_);
  EXPECT_LT(quality_of(others, device_).error, 0.02);
  EXPECT_GT(quality_of(others, device_).mean_speed, 0.97);
  EXPECT_NEAR(fitted.hopper.start_us, 4, 0.3);
  EXPECT_NEAR(fitted.hopper.stream_cost, 1.4, 0.1);
  EXPECT_EQ(fitted.mma.end_cycles, MmaConstants().end_cycles);  // no time says anything about it
}

TEST_F(CostModelFit, ReadsOnlyTimesOfTheFittedFamiliesOnTheRightDevice) {
  EXPECT_TRUE(samples_in(report_of("tiled", 1), device_).empty());
  Json report = report_of("mma", 1);
  report["results"][0]["us"] = nullptr;
  EXPECT_EQ(samples_in(report, device_).size(), report["results"].size() - 1);
  EXPECT_THROW(samples_in(report, described_device("sm_80")), Error);
}

}  // namespace
}  // namespace tw::fit
