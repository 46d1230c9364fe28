// Each family under the tuner's own check, with the settings of a GPU on a CPU too.
#include "measure/preload.hpp"
#include "measure/trial.hpp"
#include "problem/columns.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

struct Case {
  const char* key;
  const char* candidate;
};

class QrFamilies : public DeviceTest {
 protected:
  void expect_right(const std::vector<Case>& cases) const {
    Handle handle(device_, std::make_shared<Catalog>());
    std::vector<Schedule> schedules;
    schedules.reserve(cases.size());
    for (const auto& [key, candidate] : cases)
      schedules.push_back(handle.schedule(from_key(key), Candidate::parse(candidate)));
    preload(handle, schedules);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const Contestant contestant = contestant_of(handle.load(schedules[i]));
      EXPECT_EQ(Trial(handle, from_key(cases[i].key)).check(contestant), std::nullopt)
          << cases[i].key << " with " << cases[i].candidate;
    }
  }
};
TW_ON_EVERY_DEVICE(QrFamilies);

TEST_P(QrFamilies, SlowUnblockedPassesTheCheck) {
  expect_right({{"op=geqrf type=c32 m=50 n=31 batch=9 indirect=1", "qr_unblocked"},
                {"op=geqrf type=c32 m=20 n=31 batch=9 lda=23 incx=2", "qr_unblocked"},
                {"op=geqrf type=c32 m=1 n=1 batch=9", "qr_unblocked"},
                {"op=orgqr type=f64 m=50 n=31 k=31 batch=3", "qr_unblocked"},
                {"op=orgqr type=f64 m=50 n=31 k=7 batch=3 indirect=1", "qr_unblocked"},
                {"op=orgqr type=f64 m=5 n=3 k=0", "qr_unblocked"},
                {"op=ormqr type=c64 trans_a=C m=50 n=31 k=20 batch=5", "qr_unblocked"},
                {"op=ormqr type=c64 m=50 n=3 k=50 batch=5 indirect=1", "qr_unblocked"},
                {"op=ormqr type=c64 m=50 n=3 k=0", "qr_unblocked"}});
}

}  // namespace
}  // namespace tw::test
