// Matrices that break careless eigenvalue and SVD codes, on every family.
#include <fmt/core.h>

#include <algorithm>

#include "problem/columns.hpp"
#include "spectral/decomposition.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

using Complex = std::complex<double>;

struct Named {
  std::string name;
  Elements elements;
};

/// With `diagonal` on the diagonal, and `beside` on both sides of it or, for the SVD, over it.
Elements band(Op op, const std::function<double(Index)>& diagonal,
              const std::function<double(Index)>& beside) {
  return [=](Index i, Index j) {
    return i == j ? diagonal(i) : (op == Op::syev ? i == j + 1 : j == i + 1) ? beside(std::min(i, j)) : 0.0;
  };
}

std::vector<Named> hard_matrices(const Problem& p) {
  const bool wide = is_double(p.type);
  const double ulp = wide ? 0x1p-52 : 0x1p-23;
  const double least = wide ? 0x1p-1022 : 0x1p-126;
  const double most = (wide ? 0x1p1022 : 0x1p126) / static_cast<double>(std::max(p.m, p.n));
  const auto n = static_cast<double>(std::min(p.m, p.n));
  const auto graded = [=](Index i, double last) { return std::pow(last, std::min(1.0, i / n)); };
  const auto times = [](double factor) { return [=](Index i, Index j) { return factor * drawn(1, i, j); }; };
  const auto constant = [](double value) { return [=](Index) { return value; }; };
  const auto outer = [](int seed, Index i, Index j) {
    return drawn(seed, i, 0).real() * drawn(seed, j, 0).real();
  };
  const auto wilkinson = [](Index i) { return std::abs(i % 21 - 10.0); };
  return {
      {"uniform", times(1)},
      {"zero", times(0)},
      {"near overflow", times(most)},
      {"near underflow", times(least * 64)},
      {"subnormal", times(least / 64)},
      {"identity", [](Index i, Index j) { return 1.0 * (i == j); }},
      {"nearly the identity", [=](Index i, Index j) { return 1.0 * (i == j) + 3 * ulp * drawn(2, i, j); }},
      {"ones", [](Index, Index) { return 1.0; }},
      {"imaginary", [](Index i, Index j) { return Complex(i == j, drawn(3, i, j).imag()); }},
      {"rank two", [=](Index i, Index j) { return outer(4, i, j) - outer(5, i, j); }},
      {"zero lines", [](Index i, Index j) { return i % 3 == 0 || j % 3 == 0 ? 0 : drawn(6, i, j); }},
      {"one element", [=](Index i, Index j) { return 1.0 * (i == p.m - 1 && j == 0); }},
      {"cyclic shift", [=](Index i, Index j) { return 1.0 * (i == (j + 1) % p.m); }},
      {"exchange", [=](Index i, Index j) { return 1.0 * (i + j + 1 == p.n); }},
      {"Hartley", [=](Index i, Index j) { return std::cos(2 * M_PI * (i * j % p.n) / n - M_PI / 4); }},
      {"Hilbert", [](Index i, Index j) { return 1.0 / (i + j + 1); }},
      {"triangle of ones", [](Index i, Index j) { return i == j ? 1.0 : -1.0 * (i > j); }},
      {"graded down", [=](Index i, Index j) { return graded(i, least) * graded(j, ulp) * drawn(7, i, j); }},
      {"graded up",
       [=](Index i, Index j) { return drawn(8, i, j) * ulp * ulp / graded(i, ulp) / graded(j, ulp); }},
      {"two scales",
       [=](Index i, Index j) { return (std::max(i, j) < 2 ? 1 : std::sqrt(least)) * drawn(9, i, j); }},
      {"Toeplitz band", band(p.op, constant(2), constant(-1))},
      {"empty diagonal", band(p.op, constant(0), constant(1))},
      {"Wilkinson, glued", band(p.op, wilkinson, [=](Index i) { return i % 21 == 20 ? std::sqrt(ulp) : 1; })},
      {"weak coupling", band(p.op, constant(1), [=](Index i) { return ulp * (1 + i % 17); })},
      {"graded band",
       band(
           p.op, [=](Index i) { return graded(i, least); }, [=](Index i) { return graded(i, least); })},
      {"wild band", band(
                        p.op, [=](Index i) { return std::pow(ulp, 2 * drawn(10, i, 0).real()); },
                        [=](Index i) { return std::pow(ulp, 2 * drawn(11, i, 0).real()); })},
      {"holed band", band(
                         p.op, [](Index i) { return i % 4 * 0.5; }, [](Index i) { return i % 5 * 0.25; })}};
}

class HardMatrices : public DeviceTest {
 protected:
  Handle& handle() { return handle_ ? *handle_ : handle_.emplace(device_, std::make_shared<Catalog>()); }

  Decomposition decompose(Problem& p, const std::string& candidate, const std::vector<Elements>& matrices) {
    p.batch = std::ssize(matrices);
    p.a.stride = p.b.stride = p.d.stride = p.x.stride = Layout::kDense;
    p = normalized(p);
    return {handle(), p, schedule_of(handle(), p, candidate), matrices};
  }

  /// The values alone must agree with those that come with vectors. All errors must be far under LAPACK's
  /// limit.
  void expect_accurate(const std::string& key, const std::string& candidate) {
    Problem p = from_key(key);
    const std::vector<Named> named = hard_matrices(p);
    std::vector<Elements> matrices;
    matrices.reserve(kFullBatch);
    for (const Named& one : named) matrices.push_back(one.elements);
    if (candidate.find("matrices") != std::string::npos) matrices.resize(kFullBatch, matrices.front());
    Decomposition whole = decompose(p, candidate, matrices);
    Problem bare = p;
    bare.vectors = Vectors::none;
    Decomposition alone = decompose(bare, candidate, matrices);

    const double most = 12 + 1.5 * std::max(p.m, p.n);
    for (Index i = 0; i < std::ssize(named); ++i) {
      SCOPED_TRACE(fmt::format("{} with {}: {}", key, candidate, named[i].name));
      EXPECT_EQ(spectral::fault_of(p, whole.given(i), whole.found(i)), std::nullopt);
      EXPECT_EQ(spectral::fault_of(bare, alone.given(i), alone.found(i)), std::nullopt);
      const spectral::Errors errors = spectral::errors_of(p, whole.given(i), whole.found(i), alone.values(i));
      EXPECT_LE(errors.values, most);
      EXPECT_LE(errors.residual, most);
      EXPECT_LE(errors.orthogonality, most);
    }
  }

  /// Enough for the kernels that have the order as a constant.
  static constexpr std::size_t kFullBatch = 37;

  std::optional<Handle> handle_;
};

// These few share their kernels.
TEST_P(HardMatrices, SlowInDoublePrecision) {
  const std::string threads = device_->info().is_cpu ? "threads=1" : "threads=128";
  for (const char* order : {"1", "2", "7", "16"}) {
    expect_accurate(std::string("op=syev type=f64 n=") + order, "syev_jacobi:team=1");
    expect_accurate(std::string("op=gesvd type=f64 n=") + order + " m=" + order, "gesvd_jacobi:team=1");
  }
  expect_accurate("op=syev type=f64 n=43", "syev_tridiagonal:leaf=16," + threads);
  expect_accurate("op=gesvd type=f64 m=43 n=43", "gesvd_bidiagonal:leaf=16," + threads);
  expect_accurate("op=gesvd type=f64 m=9 n=43 vectors=full", "gesvd_qr");
}

TEST_P(HardMatrices, ThoroughByReduction) {
  for (const std::string type : {"f32", "f64", "c32", "c64"}) {
    for (const char* setting : {":threads=1,leaf=32", ":threads=32,spread=1,leaf=12"}) {
      for (const char* rest : {" n=1", " n=2 uplo=U", " n=3", " n=33 uplo=U lda=35", " n=64", " n=150"})
        expect_accurate("op=syev type=" + type + rest, std::string("syev_tridiagonal") + setting);
      for (const char* rest :
           {" m=1 n=1", " m=5 n=1 vectors=full", " m=1 n=5", " m=2 n=2", " m=32 n=32 trans_b=C",
            " m=70 n=37 vectors=full", " m=37 n=70 ldb=40 ldd=41", " m=130 n=130"})
        expect_accurate("op=gesvd type=" + type + rest, std::string("gesvd_bidiagonal") + setting);
    }
  }
}

// Teams of one warp and of several; one block, and several; and a matrix too large for its block.
TEST_P(HardMatrices, ThoroughByResidentReduction) {
  if (!device_->info().can(Capability::cuda_cpp)) GTEST_SKIP() << "the family needs CUDA";
  for (const std::string type : {"f32", "f64", "c32", "c64"}) {
    for (const char* setting : {":rows=6,leaf=12", ":team=64,rows=3,teams=4,blocks=4,root_lanes=4"}) {
      for (const char* rest : {" n=1", " n=2 uplo=U", " n=33 uplo=U lda=35", " n=180"})
        expect_accurate("op=syev type=" + type + rest, std::string("syev_resident") + setting);
      for (const char* rest :
           {" m=1 n=1", " m=5 n=1 vectors=full", " m=2 n=2", " m=37 n=70 ldb=40 ldd=41", " m=180 n=170"})
        expect_accurate("op=gesvd type=" + type + rest, std::string("gesvd_resident") + setting);
    }
  }
}

TEST_P(HardMatrices, ThoroughAfterQr) {
  for (const std::string type : {"f32", "f64", "c32", "c64"}) {
    for (const char* rest : {" m=2 n=1", " m=300 n=7", " m=7 n=300", " m=45 n=33 vectors=full trans_b=C",
                             " m=33 n=45 vectors=full", " m=20 n=90 trans_b=C"})
      expect_accurate("op=gesvd type=" + type + rest, "gesvd_qr");
  }
}

TEST_P(HardMatrices, ThoroughByJacobi) {
  for (const std::string type : {"f32", "f64", "c32", "c64"}) {
    for (const auto& [order, setting] : std::map<std::string, std::string>{{"3", ":team=1,matrices=32"},
                                                                           {"8", ":team=8,matrices=4"},
                                                                           {"21", ":team=64"},
                                                                           {"30", ":team=64"}}) {
      if (type == "c64" && order.size() > 1 && !device_->info().can(Capability::cuda_cpp) &&
          !device_->info().is_cpu)
        continue;  // too large for OpenCL's local memory
      expect_accurate(fmt::format("op=syev uplo=U type={} n={}", type, order), "syev_jacobi" + setting);
      expect_accurate(fmt::format("op=gesvd type={0} m={1} n={1}", type, order), "gesvd_jacobi" + setting);
    }
  }
}

TEST_P(HardMatrices, SlowNotFiniteGivesInfoAndSparesTheBatch) {
  const std::string threads = device_->info().is_cpu ? ":threads=1" : ":threads=128";
  const auto with = [](double value) {
    return [=](Index i, Index j) { return i == 4 && j == 2 ? value : drawn(1, i, j); };
  };
  for (const auto& [key, candidate] :
       std::vector<std::pair<std::string, std::string>>{{"op=syev n=7", "syev_jacobi:team=1"},
                                                        {"op=syev n=7", "syev_tridiagonal" + threads},
                                                        {"op=gesvd m=7 n=7", "gesvd_jacobi:team=1"},
                                                        {"op=gesvd m=7 n=7", "gesvd_bidiagonal" + threads},
                                                        {"op=gesvd m=9 n=7", "gesvd_qr"}}) {
    SCOPED_TRACE(candidate);
    Problem p = from_key(key + " type=f64");
    Decomposition batch = decompose(p, candidate, {with(0), with(NAN), with(-HUGE_VAL), with(0)});
    for (const Index entry : {1, 2}) {
      EXPECT_EQ(batch.found(entry)(Slot::info, 0, 0), 1.0);
      EXPECT_TRUE(std::ranges::all_of(batch.values(entry), [](double value) { return std::isnan(value); }));
      EXPECT_TRUE(std::isnan(batch.found(entry)(p.op == Op::syev ? Slot::a : Slot::d, 6, 6).real()));
    }
    EXPECT_EQ(spectral::fault_of(p, batch.given(3), batch.found(3)), std::nullopt);
    EXPECT_EQ(batch.values(0), batch.values(3));
  }
}

TEST_P(HardMatrices, SlowADiagonalKeepsItsTinyValuesAndTheOtherTriangle) {
  const std::string threads = device_->info().is_cpu ? ":threads=1" : ":threads=128";
  const Elements diagonal = [](Index i, Index j) {
    return i == j ? std::array{3.0, -1e-100, 0.0, -0.5}[i] : 0;
  };
  for (const std::string& candidate : {std::string("syev_jacobi:team=1"), "syev_tridiagonal" + threads}) {
    for (const Vectors vectors : {Vectors::economy, Vectors::none}) {
      Problem p{.op = Op::syev, .type = Type::f64, .n = 4, .vectors = vectors};
      Decomposition one = decompose(p, candidate, {diagonal});
      EXPECT_EQ(one.values(0), std::vector({-0.5, -1e-100, 0.0, 3.0})) << candidate;
      EXPECT_EQ(std::isnan(one.found(0)(Slot::a, 0, 3).real()), vectors == Vectors::none) << candidate;
    }
  }
}

TEST_P(HardMatrices, SlowALongColumnKeepsItsDigits) {
  Problem p = from_key("op=gesvd type=f64 m=1000000 n=1 vectors=none");
  Decomposition one = decompose(p, handle().select(p).candidate.text(), {[](Index, Index) { return 0.1; }});
  EXPECT_NEAR(one.values(0)[0], 100, 100 * 20 * 0x1p-52);
}

// Rounding must not push a thousand rotations the same way.
TEST_P(HardMatrices, ThoroughJacobisVectorsDoNotGrow) {
  for (const char* op : {"syev", "gesvd"}) {
    Problem p = from_key(std::string("m=60 n=60 op=") + op);
    const Elements graded = [](Index i, Index j) {
      double sum = 0;
      for (Index k = 0; k < 60; ++k)
        sum += std::pow(0.02, k % 4) * std::cos(M_PI * (i * k / 30.0 - 0.25)) *
               std::cos(M_PI * (j * k / 30.0 - 0.25));
      return sum + 1e-5 * drawn(1, i, j);
    };
    Decomposition one = decompose(p, op + std::string("_jacobi:team=1"), {graded});
    EXPECT_LE(spectral::errors_of(p, one.given(0), one.found(0)).orthogonality, 25) << op;
  }
}

TW_ON_EVERY_DEVICE(HardMatrices);

}  // namespace
}  // namespace tw::test
