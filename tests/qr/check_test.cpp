// The check must accept a library that owes nothing to us, and refuse what is subtly wrong.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "measure/peers.hpp"
#include "problem/columns.hpp"
#include "problem/host_matrix.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

using testing::HasSubstr;
using Spoil = std::function<void(const HostMatrix& result, const HostMatrix& tau)>;

class QrCheck : public DeviceTest {
 protected:
  /// The check's verdict on the peer's result, after `spoil` has been at its first matrix.
  std::string verdict(const std::string& peer_name, const std::string& key, const Spoil& spoil = {}) {
    const std::unique_ptr<Peer> peer = open_peer(peer_name, *device_);
    Handle handle(device_, std::make_shared<Catalog>());
    const Problem p = from_key(key);
    Trial trial(handle, p);
    const std::optional<Contestant> best = peer->best(p, trial);
    if (!best) return "it lacks this";
    const auto run = [&](const Arguments& arguments, const Submission& submission) {
      best->run(arguments, submission);
      const auto first = [&](Slot slot) {
        return HostMatrix{static_cast<std::byte*>(arguments[slot].base) + arguments[slot].offset, p.type,
                          extent_of(p, slot), layout_of(p, slot).ld};
      };
      if (spoil) spoil(first(output_of(p)), first(Slot::x));
    };
    return trial.check({run, best->on_host}).value_or("");
  }
};
TW_ON_DEVICES(QrCheck, "opencl_cpu", "cuda");

TEST_P(QrCheck, AcceptsOpenBlas) {
  for (const char* type : {"f32", "f64", "c32", "c64"}) {
    for (const char* key :
         {"op=geqrf m=45 n=31 batch=8 lda=47", "op=geqrf m=9 n=20 batch=8 indirect=1",
          "op=geqrf m=1 n=1 batch=8", "op=geqrf m=2 n=2 batch=99", "op=orgqr m=40 n=21 k=15 batch=2",
          "op=ormqr m=33 n=5 k=33 batch=4", "op=ormqr trans_a=C m=70 n=6 k=40 batch=4"}) {
      EXPECT_EQ(verdict("lapack", fmt::format("type={} {}", type, key)), "") << type << ' ' << key;
    }
  }
}

TEST_P(QrCheck, RefusesWhatIsSubtlyWrong) {
  const Spoil slightly_off = [](const HostMatrix& result, const HostMatrix& /*tau*/) {
    result.set(0, 5, result.get(0, 5) * (1 + 1e-9));
  };
  const Spoil not_orthogonal = [](const HostMatrix& /*result*/, const HostMatrix& tau) {
    tau.set(0, 3, tau.get(0, 3) * (1 + 1e-12));
  };
  // As a norm that is not scaled leaves them.
  const Spoil underflows = [](const HostMatrix& result, const HostMatrix& /*tau*/) {
    if (std::abs(result.get(2, 2)) < 1e-200) result.set(2, 2, 0);
  };
  const Spoil divides_by_zero = [](const HostMatrix& result, const HostMatrix& /*tau*/) {
    if (result.get(2, 2) == 0.0) result.set(3, 2, NAN);
  };
  const Spoil complex_diagonal = [](const HostMatrix& result, const HostMatrix& /*tau*/) {
    result.set(1, 1, result.get(1, 1) + std::complex(0.0, 1e-20));
  };
  for (const char* op : {"op=geqrf", "op=orgqr k=20", "op=ormqr k=20"})
    EXPECT_THAT(verdict("lapack", fmt::format("{} type=f64 m=40 n=30", op), slightly_off),
                HasSubstr("the residual is"));
  const std::string key = "op=geqrf type=c64 m=40 n=30";
  EXPECT_THAT(verdict("lapack", key, not_orthogonal), HasSubstr("roundings from orthogonal"));
  EXPECT_THAT(verdict("lapack", key, underflows), HasSubstr("(random data)"));
  EXPECT_THAT(verdict("lapack", key, divides_by_zero), HasSubstr("singular"));
  EXPECT_THAT(verdict("lapack", key, complex_diagonal), HasSubstr("R(1, 1) is not real"));
}

// It shows that the routes which we race really compute their problems.
TEST_P(QrCheck, AcceptsCusolversProducts) {
  if (!device_->info().can(Capability::cuda_cpp)) GTEST_SKIP() << "cuSOLVER runs on CUDA";
  for (const char* key : {"op=orgqr type=c32 m=70 n=30 k=20 batch=2",
                          "op=ormqr type=f64 trans_a=T m=70 n=9 k=20", "op=ormqr type=c64 m=70 n=9 k=70"})
    EXPECT_EQ(verdict("cusolver", key), "") << key;
}

}  // namespace
}  // namespace tw::test
