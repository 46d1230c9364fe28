#include "problem/columns.hpp"
#include "properties/harness/properties.hpp"
#include "runtime/selector.hpp"
#include "support/support.hpp"

// Randomly drawn problems seldom have both the depth and the count of tiles that stream-K needs.
namespace tw::test {
namespace {

class StreamK : public DeviceTest {};

TEST_P(StreamK, SlowSharesAddUpWhereverTilesAreCut) {
  constexpr const char* kHopper = "hopper:tile_m=32,tile_n=64,warpgroups=1,stream_k=1";
  constexpr const char* kCluster = "hopper:tile_m=64,tile_n=128,cluster_m=2,stream_k=1";
  constexpr const char* kMma = "mma:tile_m=32,tile_n=32,warps_m=2,warps_n=2,stream_k=1";
  Selector selector(device_->info(), std::make_shared<Catalog>());
  std::vector<Experiment> experiments;
  for (const auto& [key, kernel] : {std::pair{"type=bf16 trans_a=T m=40 n=70 k=1064 bias=1", kHopper},
                                    {"type=f16 out_type=f32 m=328 n=5 k=712 batch=19", kHopper},
                                    {"type=i8 trans_a=T m=3000 n=9 k=1200", kHopper},
                                    {"type=e4m3 trans_a=T m=5000 n=3 k=2000", kHopper},
                                    {"type=f16 m=12008 n=16 k=456", kCluster},
                                    {"type=f32 m=70 n=3 k=201 batch=700", kMma},
                                    {"type=c64 trans_a=C m=45 n=33 k=500", kMma},
                                    {"op=gemmt type=f64 n=200 k=333", kMma}}) {
    for (const bool integers : {true, false}) {
      const Case c =
          dense_case({.named = from_key(key), .alpha = {2.0}, .beta = {-1.0}, .integers = integers});
      const Candidate candidate = Candidate::parse(kernel);
      if (device_->info().sm == 90 ||
          selector.estimate(c.problem(device_->info()), candidate, kDefaultScratchLimit))
        experiments.push_back({c, candidate});
    }
  }
  expect_right(device_, experiments);
}

TW_ON_DEVICES(StreamK, "cuda");

}  // namespace
}  // namespace tw::test
