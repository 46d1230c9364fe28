#include "measure/peers.hpp"

#include "device/shared_library.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "support/support.hpp"

// Peers are BLAS libraries that owe nothing to us, so these tests prove both how we call them and the
// reference.
namespace tw::test {
namespace {

class Peers : public DeviceTest {
 protected:
  void expect_right(const std::string& name, const std::vector<std::string>& keys) {
    std::unique_ptr<Peer> peer;
    try {
      peer = open_peer(name, *device_);
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
    Handle handle(device_, std::make_shared<Catalog>());
    for (const std::string& key : keys) {
      const Problem problem = from_key(key);
      Trial trial(handle, problem);
      const std::optional<Contestant> contestant = peer->best(problem, trial);
      EXPECT_EQ(contestant ? trial.check(*contestant) : "it lacks this", std::nullopt) << key;
    }
  }
};

std::vector<std::string> classic_problems() {
  std::vector<std::string> keys;
  const auto add = [&](const std::string& type, std::initializer_list<const char*> cases) {
    for (const char* rest : cases) keys.push_back(fmt::format("type={} {}", type, rest));
  };
  for (const char* type : {"f32", "f64", "c32", "c64"}) {
    add(type,
        {"op=gemm trans_a=C m=37 n=21 k=300 lda=301 ldc=40", "op=gemm trans_b=C m=5 n=7 k=3 batch=9",
         "op=gemm m=9 n=8 k=7 batch=4 indirect=1", "op=symm side=R uplo=U m=19 n=23", "op=syrk n=33 k=20",
         "op=syr2k trans_a=T uplo=U n=18 k=41", "op=trmm trans_a=C diag=U m=35 n=11 batch=2",
         "op=trmm side=R uplo=U m=12 n=27", "op=trsm m=150 n=9", "op=trsm trans_a=T diag=U m=4 n=5 batch=70",
         "op=trsm side=R uplo=U trans_a=C m=13 n=70 ldb=16"});
  }
  for (const char* type : {"c32", "c64"}) {
    add(type, {"op=hemm m=22 n=9", "op=herk trans_a=C uplo=U n=17 k=30", "op=her2k n=21 k=10",
               "op=her2k trans_a=C uplo=U n=9 k=14"});
  }
  return keys;
}

TEST_P(Peers, OpenBlasAgreesWithTheReference) { expect_right("cblas", classic_problems()); }

#ifdef __x86_64__
TEST_P(Peers, OpenBlasRunsTheWidestKernelsThatTheCpuHas) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "the CPU lacks AVX2";
  if (std::getenv("OPENBLAS_CORETYPE") != nullptr) {  // a user's own choice stands
    const Outcome outcome = run_this_test_again({}, {{"OPENBLAS_CORETYPE", ""}});
    ASSERT_EQ(outcome.status, 0) << outcome.out;
    return;
  }
  if (!device_->info().is_cpu || !open_vendor(*device_)) GTEST_SKIP() << "the vendor's BLAS is not OpenBLAS";
  const auto library = SharedLibrary::open({"libopenblas.so.0", "libopenblas.so"});
  ASSERT_TRUE(library);
  const std::string core = library->get<const char*()>("openblas_get_corename")();
  if (__builtin_cpu_supports("avx512vl")) {
    EXPECT_EQ(core, "SkylakeX");
  } else {
    EXPECT_TRUE(core == "Haswell" || core == "Zen") << core;
  }
}
#endif

TEST_P(Peers, CublasAgreesWithTheReference) {
  std::vector<std::string> keys = classic_problems();
  for (const char* rest : {"type=f16", "type=bf16 out_type=f32", "type=tf32", "type=i8", "type=e4m3",
                           "type=bf16 bias=1 activation=relu", "type=f16 batch=3"})
    keys.push_back(fmt::format("op=gemm trans_a=T m=256 n=128 k=64 {}", rest));
  expect_right("cublas", keys);
}

TEST_P(Peers, ThoroughClblastAgreesWithTheReference) {
  std::vector<std::string> keys = {"op=gemm type=f32 trans_a=T m=37 n=21 k=30"};
  if (!device_->info().is_cpu) {  // PoCL takes many seconds over each of its routines
    keys.insert(keys.end(), {"type=f32 m=5 n=7 k=3 batch=9", "type=c64 m=5 n=7 k=3 batch=9 indirect=1"});
  }
  expect_right("clblast", keys);
}

TEST_P(Peers, LeaveOutWhatTheyLack) {
  const std::unique_ptr<Peer> peer = open_vendor(*device_);
  if (!peer) GTEST_SKIP() << "the vendor's BLAS is not installed";
  Handle handle(device_, std::make_shared<Catalog>());
  const Problem problem = from_key("op=gemmt type=f32 n=8 k=8");
  Trial trial(handle, problem);
  EXPECT_FALSE(peer->best(problem, trial));
  EXPECT_THROW(open_peer("mkl", *device_), Error);
}

TW_ON_EVERY_DEVICE(Peers);

}  // namespace
}  // namespace tw::test
