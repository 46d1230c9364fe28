#include <set>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "runtime/selector.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

Selector selector_for(const char* architecture) {
  return {described_device(architecture), std::make_shared<Catalog>()};
}

TEST(SpectralPlans, EachSizeGetsItsFamilyOnHopper) {
  Selector selector = selector_for("sm_90a");
  for (const auto& [key, start] :
       std::map<std::string, std::string>{{"op=syev n=3 batch=90000", "syev_jacobi"},
                                          {"op=gesvd type=c32 m=6 n=6 batch=9000", "gesvd_jacobi"},
                                          {"op=syev type=f64 n=190 batch=300", "syev_resident"},
                                          {"op=gesvd m=300 n=300 batch=50", "gesvd_resident"},
                                          {"op=gesvd m=500000 n=24", "gesvd_qr"}}) {
    const Problem p = from_key(key);
    EXPECT_EQ(selector.select(p, ScratchCap().of(p)).candidate.family->name(), start) << key;
  }
}

// With no slack: the default cap's own 256 MiB would hide a workspace that is too small.
TEST(SpectralPlans, EveryFamilyFitsItsWorkspaceAndItsDevice) {
  for (const char* architecture : {"sm_90a", "gfx90a"}) {
    const DeviceInfo device = described_device(architecture);
    Selector selector = selector_for(architecture);
    for (const char* key :
         {"op=syev n=1 batch=900000", "op=syev type=c64 n=61 batch=9000",
          "op=syev n=61 vectors=none batch=9000", "op=gesvd m=5 n=5 batch=90000",
          "op=gesvd m=2 n=70 vectors=full batch=9000", "op=gesvd m=9 n=1 batch=900000",
          "op=gesvd type=f64 m=33 n=34 batch=9000", "op=gesvd m=70 n=9 vectors=none batch=9000"}) {
      const Problem p = from_key(key);
      const Index limit = operation_of(p.op).workspace(p);
      const std::vector<Estimate> ranking = selector.rank(p, limit);
      EXPECT_EQ(ranking.size(), selector.rank(p, 100 * limit).size()) << key;
      const Schedule schedule = selector.schedule(p, ranking.front().candidate, limit);
      EXPECT_LE(schedule.scratch_bytes, limit) << key;
      for (const Launch& launch : schedule.launches) {
        EXPECT_TRUE(launch.blocks > 0 && launch.threads <= device.max_block_threads &&
                    launch.shared_bytes <= device.shared_bytes)
            << key << ": " << launch.kernel.entry;
      }
    }
  }
}

TEST(SpectralPlans, OnlyTheDefaultCapGrows) {
  const Problem p = from_key("op=syev type=f64 n=5000");
  EXPECT_GT(ScratchCap().of(p), 4 * bytes_of(p) / 2);
  EXPECT_EQ(ScratchCap().of(from_key("op=getrf m=5000 n=5000")), kDefaultScratchLimit);
  try {
    selector_for("sm_90a").select(p, ScratchCap(kDefaultScratchLimit).of(p));
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), TW_OUT_OF_MEMORY);
    EXPECT_NE(std::string(error.what()).find("MiB of scratch, but can have only 256 MiB"), std::string::npos);
  }
}

TEST(SpectralPlans, AnAbsurdSizeIsRefusedNotPlanned) {
  for (const char* key :
       {"op=syev n=20000000", "op=gesvd m=200000000 n=100000000", "op=syev n=4000 batch=2000000000"}) {
    const Problem p = from_key(key);
    try {
      selector_for("sm_90a").select(p, kDefaultScratchLimit);
      ADD_FAILURE() << key;
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), TW_UNSUPPORTED) << key;  // and not a call for more scratch
    }
  }
}

TEST(SpectralPlans, ChangingOrdersReuseABoundedSetOfKernels) {
  Selector selector = selector_for("sm_90a");
  std::set<KernelSource> kernels;
  for (Index order = 1; order <= 200; order += 7) {
    const Problem p = normalized({.op = Op::syev, .type = Type::f64, .n = order});
    const Plan plan =
        selector.plan(p, selector.select(p, kDefaultScratchLimit).candidate, kDefaultScratchLimit);
    for (const Step& step : plan.steps) {
      if (const auto* launch = std::get_if<Launch>(&step)) kernels.insert(launch->kernel);
    }
  }
  EXPECT_LT(kernels.size(), 20);
}

}  // namespace
}  // namespace tw::test
