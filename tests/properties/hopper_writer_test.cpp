#include "problem/columns.hpp"
#include "properties/harness/properties.hpp"
#include "support/support.hpp"

// Randomly drawn problems seldom have a D that TMA can write, and enough tiles to reuse its
// boxes.
namespace tw::test {
namespace {

class HopperWriter : public DeviceTest {};

TEST_P(HopperWriter, SlowResultsLeaveByEveryPath) {
  if (device_->info().sm != 90) GTEST_SKIP() << "the kernel is Hopper's";
  std::vector<Experiment> experiments;
  for (const auto& [key, tile] :
       {std::pair{"type=bf16 m=1000 n=4500 k=72 bias=1", "tile_m=256,tile_n=128,out_boxes=1"},
        {"type=f16 trans_a=T m=3000 n=1001 k=200", "tile_m=176,tile_n=128,cluster_n=2,out_boxes=2"},
        {"type=f16 m=72 n=70 k=40 batch=300 bias=1", "tile_m=64,tile_n=256,out_boxes=2"},
        {"type=bf16 out_type=f32 m=2056 n=2100 k=64", "tile_m=256,tile_n=128,out_boxes=2"},
        {"type=i8 trans_a=T m=204 n=9000 k=144", "tile_m=80,tile_n=64,warpgroups=1,out_boxes=1"},
        {"type=e4m3 trans_a=T m=264 n=130 k=272 bias=1", "tile_m=128,tile_n=128,out_boxes=2"},
        {"type=bf16 m=136 n=70 k=1064 bias=1", "tile_m=64,tile_n=64,warpgroups=1,stream_k=1,out_boxes=1"},
        {"type=bf16 m=136 n=70 k=1064", "tile_m=64,tile_n=128,cluster_k=2,out_boxes=1"},
        {"type=bf16 trans_a=T m=301 n=70 k=64 bias=1", "tile_m=144,tile_n=128,out_boxes=2"},
        {"type=f16 trans_a=T m=301 n=70 k=64 bias=1", "tile_m=256,tile_n=48,swap=0"},
        {"type=bf16 m=1000 n=333 k=72", "tile_m=256,tile_n=128,out_boxes=2,c_pairs=1"},
        {"type=f16 m=504 n=333 k=72", "tile_m=168,tile_n=256,c_pairs=1"},
        {"type=bf16 trans_a=T m=302 n=70 k=64", "tile_m=144,tile_n=128,c_pairs=1"},
        {"type=bf16 m=136 n=170 k=64", "tile_m=128,tile_n=88,swap=0,c_pairs=1"},
        {"type=bf16 m=2056 n=2500 k=72 bias=1", "tile_m=256,tile_n=128,cluster_m=2,out_boxes=2,c_pairs=1"},
        {"type=f16 m=2000 n=2900 k=840", "tile_m=128,tile_n=168,swap=0,cluster_n=2,c_pairs=1"},
        {"type=bf16 m=200 n=70 k=1064 batch=3", "tile_m=192,tile_n=24,swap=0,warpgroups=3,c_pairs=1"},
        {"type=bf16 m=136 n=70 k=1064", "tile_m=64,tile_n=128,cluster_k=2,c_pairs=1"},
        {"type=bf16 m=136 n=70 k=1064", "tile_m=64,tile_n=64,warpgroups=1,stream_k=1,c_pairs=1"},
        {"type=f16 out_type=f32 m=1400 n=2900 k=72", "tile_m=104,tile_n=192,warpgroups=3,c_pairs=1"},
        {"type=i8 trans_a=T m=204 n=9000 k=144", "tile_m=128,tile_n=64,swap=0,c_pairs=1"},
        {"type=bf16 m=136 n=70 k=4096", "tile_m=64,tile_n=128,cluster_k=2,slices=3"},
        {"type=f16 out_type=f32 trans_a=T m=302 n=70 k=64 batch=3", "tile_m=144,tile_n=128,c_pairs=1"},
        {"op=gemmt type=bf16 n=2504 k=72", "tile_m=256,tile_n=128,cluster_n=2,out_boxes=2"},
        {"op=gemmt type=bf16 uplo=U trans_a=T n=1101 k=1064", "tile_m=128,tile_n=64,warpgroups=1,stream_k=1"},
        {"op=gemmt type=f16 out_type=f32 uplo=U n=328 k=1064 batch=3",
         "tile_m=128,tile_n=32,swap=0,cluster_k=2"},
        {"op=gemmt type=bf16 n=1208 k=72", "tile_m=184,tile_n=128,out_boxes=1,c_pairs=1"},
        {"op=gemmt type=bf16 uplo=U n=2000 k=64", "tile_m=64,tile_n=40,swap=0,warpgroups=1"},
        {"op=gemmt type=i8 trans_a=T n=300 k=2048", "tile_m=64,tile_n=128,cluster_m=2,slices=3"}}) {
    for (const double beta : {0.0, -1.0}) {
      experiments.push_back(
          {dense_case({.named = from_key(key), .alpha = {2.0}, .beta = {beta}, .integers = true}),
           Candidate::parse(std::string("hopper:") + tile)});
    }
  }
  expect_right(device_, experiments);
}

TW_ON_DEVICES(HopperWriter, "cuda");

}  // namespace
}  // namespace tw::test
