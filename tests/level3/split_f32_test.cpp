// What split f32 promises. Every device keeps these promises; on Hopper the test forces the family that
// splits.

#include <bit>
#include <limits>

#include "fixture.hpp"

namespace tw::test {
namespace {

using Limits = std::numeric_limits<float>;
using Draw = std::function<float()>;

float at(const Matrix& matrix, Index row, Index column) {
  return static_cast<float>(matrix(row, column).real());
}

Matrix drawn(Index rows, Index columns, const Draw& draw) {
  Matrix matrix(rows, columns);
  std::ranges::generate(matrix.values, draw);
  return matrix;
}

/// As SGEMM sums: in the order of K, with one rounding for each term.
Matrix sequential_product(const Matrix& a, const Matrix& b) {
  Matrix result(a.rows, b.columns);
  for (Index j = 0; j < b.columns; ++j) {
    for (Index i = 0; i < a.rows; ++i) {
      float sum = 0;
      for (Index p = 0; p < a.columns; ++p) sum = std::fma(at(a, i, p), at(b, p, j), sum);
      result(i, j) = sum;
    }
  }
  return result;
}

/// The root of the sum of squares, with each element's error as a share of its sum of |a| |b|.
long double error_of(const Matrix& found, Matrix a, Matrix b) {
  const Matrix exact = product(a, b);
  for (Matrix* factor : {&a, &b}) {
    for (Number& value : factor->values) value = std::abs(value);
  }
  const Matrix scale = product(a, b);
  long double squares = 0;
  for (std::size_t i = 0; i < found.values.size(); ++i)
    squares += std::norm((found.values[i] - exact.values[i]) / scale.values[i]);
  return std::sqrt(squares);
}

class SplitF32 : public Level3Test {
 protected:
  bool splits() const { return device_->info().can(Capability::wgmma); }

  Matrix multiply(const Matrix& a, const Matrix& b, const std::string& on_hopper) {
    return run({.problem = {.m = a.rows, .n = b.columns, .k = a.columns, .math = Math::split},
                .a = a,
                .b = b,
                .c = {a.rows, b.columns, kNaN},
                .candidate = splits() ? std::optional(Candidate::parse(on_hopper)) : std::nullopt});
  }

  /// Whether B is split by a copy or by the multiply must not change a bit.
  Matrix multiply(const Matrix& a, const Matrix& b) {
    const std::string kernel = "split_f32:tile_m=64,tile_n=64,warpgroups=1";
    Matrix result = multiply(a, b, kernel);
    if (splits()) {
      EXPECT_EQ(bits_of(multiply(a, b, kernel + ",splits_b=1")), bits_of(result));
    }
    return result;
  }

  static std::vector<std::uint32_t> bits_of(const Matrix& matrix) {
    std::vector<std::uint32_t> bits(matrix.values.size());
    for (Index i = 0; i < std::ssize(bits); ++i) bits[i] = std::bit_cast<std::uint32_t>(at(matrix, i, 0));
    return bits;
  }

  float uniform() { return std::uniform_real_distribution<float>(-1, 1)(random_); }
  /// With any bits in all of its 24.
  float wide() {
    const auto significand = static_cast<float>(pick(1 << 23, (1 << 24) - 1));
    return std::ldexp(std::copysign(significand, uniform()), static_cast<int>(pick(-40, 40)) - 23);
  }
};

TEST_P(SplitF32, ProductsWithAPermutationAreExact) {
  constexpr Index kOrder = 76;
  Matrix a = drawn(kOrder, kOrder, [&] { return wide(); });
  a(0, 0) = 2 - 0x1p-23F;  // its high part is 2
  Matrix permutation(kOrder, kOrder);
  for (Index i = 0; i < kOrder; ++i) permutation(i, (7 * i + 3) % kOrder) = 1;
  EXPECT_EQ(multiply(a, permutation).values, product(a, permutation).values);
  EXPECT_EQ(multiply(permutation, a).values, product(permutation, a).values);
}

TEST_P(SplitF32, ProductsOfIntegersWhoseSumsFitAreExact) {
  constexpr int kDepthBits = 5;
  for (const int bits : {1, 9, 10, 18}) {
    const auto below = [&](int power) {
      return [this, most = (Index{1} << power) - 1] { return static_cast<float>(pick(-most, most)); };
    };
    const Matrix a = drawn(75, 1 << kDepthBits, below(bits));
    const Matrix b = drawn(1 << kDepthBits, 75, below(24 - kDepthBits - bits));
    EXPECT_EQ(multiply(a, b).values, product(a, b).values) << bits;
  }
}

TEST_P(SplitF32, IsNoFurtherOffThanSgemm) {
  if (!splits()) GTEST_SKIP() << "only Hopper splits";
  const std::tuple<const char*, Index, Draw> kinds[] = {
      {"uniform", 16, [&] { return uniform(); }},
      {"positive", 16, [&] { return std::abs(uniform()); }},
      {"cancelling", 16, [&] { return std::copysign(1 + uniform() / 1024, uniform()); }},
      {"wide", 512, [&] { return wide(); }}};
  for (const auto& [kind, shortest, draw] : kinds) {
    for (const Index k : {shortest, Index{4096}}) {
      const Matrix a = drawn(64, k, draw);
      const Matrix b = drawn(k, 64, draw);
      EXPECT_LE(error_of(multiply(a, b), a, b), error_of(sequential_product(a, b), a, b)) << kind << " " << k;
    }
  }
}

TEST_P(SplitF32, ValuesThatCannotBeSplitGiveWhatTheOrdinaryKernelGives) {
  if (!splits()) GTEST_SKIP() << "only Hopper splits";
  const std::pair<float, float> pairs[] = {{Limits::infinity(), 1},  {1, Limits::quiet_NaN()},
                                           {Limits::max(), 0x1p-60}, {0x1p60, Limits::denorm_min()},
                                           {0x1.000002p-110, 1},     {0x1p-70, 0x1p-70},
                                           {0x1p70, 0x1p70}};
  for (const auto& [in_a, in_b] : pairs) {
    Matrix a = drawn(70, 40, [&] { return uniform(); });
    Matrix b = drawn(40, 70, [&] { return uniform(); });
    a(69, 39) = in_a;
    b(39, 69) = in_b;
    EXPECT_EQ(bits_of(multiply(a, b)), bits_of(multiply(a, b, "mma:stages=4,f64_depth=8")))
        << in_a << " and " << in_b;
  }
}

TW_ON_DEVICES(SplitF32, "opencl_cpu", "cuda");

}  // namespace
}  // namespace tw::test
