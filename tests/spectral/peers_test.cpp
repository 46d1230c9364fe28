// The routes that we race must really compute their problems, and the check must accept LAPACK.
#include "measure/peers.hpp"

#include <fmt/core.h>

#include "problem/columns.hpp"
#include "spectral/decomposition.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

class SpectralPeers : public DeviceTest {
 protected:
  void for_each_route(const std::string& peer_name, std::initializer_list<const char*> keys,
                      const auto& judge) {
    const std::unique_ptr<Peer> peer = open_peer(peer_name, *device_);
    Handle handle(device_, std::make_shared<Catalog>());
    for (const char* type : {"f32", "f64", "c32", "c64"}) {
      for (const char* key : keys) {
        const Problem problem = from_key(fmt::format("type={} {}", type, key));
        Trial trial(handle, problem);
        const std::optional<Contestant> route = peer->best(problem, trial);
        ASSERT_TRUE(route) << to_key(problem);
        EXPECT_EQ(judge(problem, trial, *route), std::nullopt) << to_key(problem);
      }
    }
  }

  /// What is wrong with the last result of a batch of random matrices.
  std::optional<std::string> fault_on_random(const Problem& p, const Contestant& route) {
    std::map<Slot, std::vector<std::byte>> host;
    for (const Operand& operand : operation_of(p.op).operands)
      host[operand.slot].assign((span_of(p, operand.slot) + 1) * size_of(operand.type(p)), std::byte{0xff});
    const auto matrix = [&](Slot slot, Index entry) {
      const Layout layout = layout_of(p, slot);
      const Type type = type_of(p, slot);
      return HostMatrix{host[slot].data() + entry * layout.stride * size_of(type), type, extent_of(p, slot),
                        layout.ld};
    };
    const auto given = [&](Index entry, Index i, Index j) {
      const std::complex<double> value =
          drawn(entry, i, j) + (p.op == Op::syev ? std::conj(drawn(entry, j, i)) : 0);
      return std::complex<double>(static_cast<float>(value.real()),
                                  is_complex(p.type) ? static_cast<float>(value.imag()) : 0);
    };
    for (Index entry = 0; entry < p.batch; ++entry) {
      const HostMatrix a = matrix(Slot::a, entry);
      for (Index i = 0; i < p.m * p.n; ++i) a.set(i % p.m, i / p.m, given(entry, i % p.m, i / p.m));
    }

    const std::unique_ptr<Stream> stream = device_->create_stream();
    std::map<Slot, Buffer> buffers;
    Arguments arguments;
    for (auto& [slot, bytes] : host) {
      arguments[slot] = {route.on_host ? bytes.data()
                                       : (buffers[slot] = device_->allocate(std::ssize(bytes))).get()};
      if (!route.on_host) stream->upload(arguments[slot], bytes.data(), std::ssize(bytes));
    }
    route.run(arguments, {.stream = stream->native()});
    for (const auto& [slot, buffer] : buffers)
      stream->download(host[slot].data(), {buffer.get()}, std::ssize(host[slot]));
    const Index last = p.batch - 1;
    return spectral::fault_of(
        p, [&](Slot /*a*/, Index i, Index j) { return given(last, i, j); },
        [&](Slot slot, Index i, Index j) { return matrix(slot, last).get(i, j); });
  }
};

// LAPACK's SYEVD can lose a NaN in a corner of the diagonal. At these orders the check puts it elsewhere.
TEST_P(SpectralPeers, TheCheckAcceptsLapack) {
  for_each_route(
      "lapack",
      {"op=syev n=1", "op=syev n=37 batch=4 lda=40", "op=syev uplo=U n=30 batch=3 indirect=1",
       "op=syev vectors=none n=20 batch=4", "op=gesvd m=30 n=30 batch=4", "op=gesvd m=50 n=7 vectors=full",
       "op=gesvd m=7 n=50 trans_b=C ldd=51 batch=2", "op=gesvd m=6 n=9 trans_b=C vectors=full",
       "op=gesvd m=9 n=14 vectors=none trans_b=C batch=4"},
      [](const Problem&, Trial& trial, const Contestant& route) { return trial.check(route); });
}

// Each of these has its vectors in the form that all of cuSOLVER's routines for it give.
TEST_P(SpectralPeers, TheVendorsRoutesDecomposeRandomMatrices) {
  for_each_route(
      device_->info().can(Capability::cuda_cpp) ? "cusolver" : "lapack",
      {"op=syev n=70 lda=71", "op=syev uplo=U n=9 batch=70", "op=syev vectors=none n=40 batch=3",
       "op=gesvd m=20 n=45 trans_b=C batch=2", "op=gesvd m=9 n=5 trans_b=C vectors=full batch=70",
       "op=gesvd m=50 n=33 vectors=none"},
      [&](const Problem& p, Trial&, const Contestant& route) { return fault_on_random(p, route); });
}

TW_ON_DEVICES(SpectralPeers, "opencl_cpu", "cuda");

}  // namespace
}  // namespace tw::test
