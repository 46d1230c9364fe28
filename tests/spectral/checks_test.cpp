// The families under the tuner's check and the test at first use, and what those checks can see.
#include "measure/trial.hpp"
#include "problem/columns.hpp"
#include "spectral/decomposition.hpp"
#include "support/oclgrind.hpp"

namespace tw::test {
namespace {

class SpectralChecks : public DeviceTest {
 protected:
  /// With the cost model's choice, which must first pass its test at first use.
  void expect_right(const std::string& type) {
    Handle handle(device_, std::make_shared<Catalog>());
    for (const char* key :
         {"op=syev n=5 batch=40 uplo=U lda=7 incx=2", "op=syev n=37 batch=5 indirect=1",
          "op=syev n=0 batch=2", "op=syev n=19 uplo=U vectors=none batch=4",
          "op=gesvd m=6 n=6 batch=40 indirect=1 trans_b=C", "op=gesvd m=35 n=35 batch=4 ldb=37 ldd=36",
          "op=gesvd m=60 n=5 batch=4 indirect=1 vectors=full",
          "op=gesvd m=18 n=47 batch=4 vectors=none incx=3", "op=gesvd m=0 n=3 vectors=full"}) {
      const Problem problem = from_key(key + (" type=" + type));
      const Candidate favourite = handle.select(problem).candidate;
      bool compiled = false;
      EXPECT_EQ(handle.prepare(problem, handle.scratch_limit(problem), compiled)->kernel, favourite.text());
      EXPECT_EQ(Trial(handle, problem).check(contestant_of(handle.load(handle.schedule(problem, favourite)))),
                std::nullopt)
          << key << " with " << favourite.text();
    }
  }
};

TEST_P(SpectralChecks, SlowPassInDoublePrecision) { expect_right("f64"); }

TEST_P(SpectralChecks, ThoroughPassInTheOtherTypes) {
  for (const char* type : {"f32", "c32", "c64"}) expect_right(type);
}

TEST_P(SpectralChecks, ThoroughEveryCandidatePassesAtALargeSize) {
  Handle handle(device_, std::make_shared<Catalog>());
  for (const char* key : {"op=syev type=f32 n=700", "op=gesvd type=f64 m=600 n=450",
                          "op=syev type=c32 n=47 batch=50", "op=gesvd type=f32 m=13 n=13 batch=999"}) {
    const Problem problem = from_key(key);
    Trial trial(handle, problem);
    for (const auto& [candidate, us] : handle.rank(problem)) {
      EXPECT_EQ(trial.check(contestant_of(handle.load(handle.schedule(problem, candidate)))), std::nullopt)
          << key << " with " << candidate.text();
    }
  }
}

TW_ON_EVERY_DEVICE(SpectralChecks);

// diag(3, 2, 0), whose vectors are the identity's, with one thing wrong at a time.
TEST(SpectralJudge, SeesEachKindOfFault) {
  using Complex = std::complex<double>;
  const Problem p = from_key("op=gesvd m=3 n=3");
  const std::vector exact = {3.0, 2.0, 0.0};
  const auto fault_with = [&](Slot wrong, Index row, Index column, double value) {
    const Example::Values given = [&](Slot, Index i, Index j) { return i == j ? exact[i] : 0; };
    const Example::Values found = [&](Slot slot, Index i, Index j) -> Complex {
      if (slot == wrong && i == row && j == column) return value;
      return slot == Slot::x ? exact[j] : slot != Slot::info && i == j ? 1 : 0;
    };
    return spectral::fault_of(p, given, found, exact).value_or("right");
  };
  EXPECT_EQ(fault_with(Slot::b, 2, 2, -1), "right");
  EXPECT_EQ(fault_with(Slot::info, 0, 0, 1), "info is 1");
  EXPECT_EQ(fault_with(Slot::x, 0, 1, 4), "value 0 is 3, which is out of order");
  EXPECT_EQ(fault_with(Slot::x, 0, 2, -1e-9), "value 2 is -1e-09, which is out of order");
  EXPECT_TRUE(fault_with(Slot::x, 0, 1, 2.001).starts_with("the values are off"));
  EXPECT_TRUE(fault_with(Slot::d, 1, 1, -1).starts_with("the product of the factors is off"));
  EXPECT_TRUE(fault_with(Slot::d, 1, 0, NAN).starts_with("the product of the factors is off"));
  EXPECT_TRUE(fault_with(Slot::b, 2, 2, 0).starts_with("the vectors' orthogonality is off"));
}

void run_on_simulator(const std::shared_ptr<Device>& simulator) {
  Handle handle(simulator, std::make_shared<Catalog>());
  for (const auto& [key, candidate] : std::vector<std::pair<std::string, std::string>>{
           {"op=syev n=5 batch=3", "syev_jacobi:team=4,matrices=2"},
           {"op=gesvd m=4 n=4", "gesvd_jacobi:team=4"},
           {"op=syev n=14 uplo=U", "syev_tridiagonal:threads=2,spread=1,leaf=8"},
           {"op=gesvd m=18 n=9 vectors=none", "gesvd_bidiagonal:threads=2,spread=1"},
           {"op=gesvd m=6 n=9 vectors=full", "gesvd_bidiagonal:threads=32,leaf=4"}}) {
    const Problem p = from_key(key);
    const Elements matrix = [](Index i, Index j) { return i < 2 ? 0 : drawn(1, i, j); };
    Decomposition result(handle, p, schedule_of(handle, p, candidate), std::vector(p.batch, matrix));
    EXPECT_EQ(spectral::fault_of(p, result.given(0), result.found(0)), std::nullopt) << candidate;
  }
}

TEST(SpectralOclgrind, ThoroughFindsNoRaceOrStrayAccess) { under_oclgrind(run_on_simulator); }

}  // namespace
}  // namespace tw::test
