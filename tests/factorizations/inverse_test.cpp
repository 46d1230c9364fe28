// MATINV, under the tuner's own check.
#include "measure/trial.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

using Matinv = DeviceTest;
TW_ON_EVERY_DEVICE(Matinv);

TEST_P(Matinv, SlowInvertsAndLeavesItsMatrixAlone) {
  Handle handle(device_, std::make_shared<Catalog>());
  for (const char* key :
       {"op=matinv type=f64 n=5 batch=40 indirect=1 lda=7", "op=matinv type=f64 n=5 batch=41 ldb=6"}) {
    const Problem problem = from_key(key);
    const Schedule schedule = handle.schedule(problem, handle.select(problem).candidate);
    EXPECT_EQ(Trial(handle, problem).check(contestant_of(handle.load(schedule))), std::nullopt) << key;
  }
}

TEST(MatinvPlans, NeedRoomForACopyOfSmallMatrices) {
  Selector selector(described_device("sm_90a"), std::make_shared<Catalog>());
  const Problem problem = from_key("op=matinv n=32 batch=250");
  EXPECT_EQ(selector.select(problem, 2 * kMiB).candidate.text(), "matinv");
  EXPECT_THROW(selector.select(problem, 1000 * kKiB), Error);
  EXPECT_THROW(from_key("op=matinv n=33"), Error);
}

}  // namespace
}  // namespace tw::test
