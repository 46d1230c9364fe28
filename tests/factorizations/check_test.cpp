// The check must accept libraries that owe nothing to us, and refuse what is subtly wrong.
#include <gmock/gmock.h>

#include "measure/peers.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/host_matrix.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

using testing::HasSubstr;

class FactorCheck : public DeviceTest {
 protected:
  /// The check's verdict on the peer's result, after `spoil` has been at it.
  std::string verdict(const std::string& peer_name, const std::string& key,
                      const std::function<void(const Problem&, const Arguments&)>& spoil = {}) {
    const std::unique_ptr<Peer> peer = open_peer(peer_name, *device_);
    Handle handle(device_, std::make_shared<Catalog>());
    const Problem problem = from_key(key);
    Trial trial(handle, problem);
    const std::optional<Contestant> best = peer->best(problem, trial);
    if (!best) return "it lacks this";
    const auto run = [&](const Arguments& arguments, const Submission& submission) {
      best->run(arguments, submission);
      if (spoil) spoil(problem, arguments);
    };
    return trial.check({run, best->on_host}).value_or("");
  }
};

HostMatrix first_matrix(const Problem& p, const Arguments& arguments, Slot slot) {
  return {static_cast<std::byte*>(arguments[slot].base) + arguments[slot].offset, type_of(p, slot),
          extent_of(p, slot), layout_of(p, slot).ld};
}

// At most four matrices, since OpenBLAS's POTRF does not report the NaN that a fifth would have.
TEST_P(FactorCheck, AcceptsOpenBlas) {
  for (const char* type : {"f32", "f64", "c32", "c64"}) {
    for (const char* key :
         {"op=potrf n=45 batch=4 lda=47", "op=potrf uplo=U n=9 batch=3 indirect=1",
          "op=potrs uplo=U m=37 n=3 batch=2", "op=potrs m=12 n=5 batch=3 stride_a=0",
          "op=posv m=21 n=2 batch=4", "op=getrf m=50 n=31 batch=4", "op=getrf m=1 n=1",
          "op=getrf m=17 n=40 batch=4", "op=getrs m=33 n=4", "op=getrs trans_a=C m=19 n=2 batch=2",
          "op=getri n=29 batch=4", "op=gesv m=25 n=3 batch=4"}) {
      EXPECT_EQ(verdict("lapack", fmt::format("type={} {}", type, key)), "") << type << ' ' << key;
    }
  }
}

TEST_P(FactorCheck, RefusesWhatIsSubtlyWrong) {
  const auto rounded_to_single = [](const Problem& p, const Arguments& arguments) {
    const HostMatrix a = first_matrix(p, arguments, Slot::a);
    a.set(p.m - 1, 0, static_cast<float>(a.get(p.m - 1, 0).real()));
  };
  const auto never_fails = [](const Problem& p, const Arguments& arguments) {
    first_matrix(p, arguments, Slot::info).set(0, 0, 0);
  };
  const auto counts_from_0 = [](const Problem& p, const Arguments& arguments) {
    const HostMatrix pivots = first_matrix(p, arguments, Slot::pivots);
    pivots.set(p.n - 1, 0, pivots.get(p.n - 1, 0) - 1.0);
  };
  const auto clears_upper = [](const Problem& p, const Arguments& arguments) {
    first_matrix(p, arguments, Slot::a).set(0, 1, 0);
  };
  for (const char* key : {"op=potrf type=f64 n=40", "op=getrf type=f64 m=40 n=40"}) {
    EXPECT_THAT(verdict("lapack", key, rounded_to_single), HasSubstr("roundings (random data)"));
    EXPECT_THAT(verdict("lapack", key, never_fails), HasSubstr("info(0, 0) is 0, but should be"));
  }
  EXPECT_THAT(verdict("lapack", "op=getrf m=9 n=9", counts_from_0),
              HasSubstr("pivots(8, 0) is 8, but should be 9"));
  EXPECT_THAT(verdict("lapack", "op=potrf n=9", clears_upper), HasSubstr("a stray write 36 bytes"));
}

// It shows that the routes which we race really compute their problems.
TEST_P(FactorCheck, AcceptsCusolversSolves) {
  if (!device_->info().can(Capability::cuda_cpp)) GTEST_SKIP() << "cuSOLVER runs on CUDA";
  for (const char* key :
       {"op=potrs type=f64 m=70 n=3", "op=potrs type=c32 uplo=U m=20 n=3 batch=99",
        "op=potrs m=20 n=1 batch=99", "op=getrs type=c64 trans_a=C m=70 n=3",
        "op=getrs m=70 n=3 wide_pivots=1", "op=getrs m=20 n=3 batch=99", "op=getri type=f64 n=20 batch=99"}) {
    EXPECT_EQ(verdict("cusolver", key), "") << key;
  }
}

TW_ON_DEVICES(FactorCheck, "opencl_cpu", "cuda");

}  // namespace
}  // namespace tw::test
