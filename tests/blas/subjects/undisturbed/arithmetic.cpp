// Rounding, exception flags, traps, and the bits of a result.

#include <unistd.h>

#include <cfenv>
#include <cmath>
#include <csignal>
#include <random>
#include <string_view>

#include "subject.hpp"

namespace {

constexpr int kOrder = 300;
constexpr std::size_t kElements = std::size_t{kOrder} * kOrder;

/// Every sum is exactly 1 + 2^-60.
void rounding_upward() {
  Matrix a(kElements);
  std::fill_n(a.begin(), kOrder, 1);
  std::fill_n(a.begin() + kOrder, kOrder, 0x1p-60);
  std::fesetround(FE_UPWARD);
  const Matrix c = multiply(kOrder, a, Matrix(kElements, 1));
  const bool is_kept = std::fegetround() == FE_UPWARD;
  std::fesetround(FE_TONEAREST);
  print_distinct(c);
  std::printf("%s", is_kept ? "kept" : "lost");
}

/// With beta 1, and only the last element overflows.
Matrix overflowing_product() {
  Matrix a(kElements, 1);
  a.back() = 1e200;
  return multiply(kOrder, a, a, 1, Matrix(kElements, 1));
}

void reading_flags() {
  const auto print_flags = [] {
    std::printf("flags %s, ", std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT) == 0 ? "clear"
                              : std::fetestexcept(FE_OVERFLOW) != 0               ? "overflow"
                                                                                  : "other");
  };
  std::feclearexcept(FE_ALL_EXCEPT);
  make_the_call();
  print_flags();
  const Matrix c = overflowing_product();
  print_flags();
  std::printf("%g %g", c.front(), c.back());
}

void multiplying_infinity_by_zero() {
  std::feclearexcept(FE_ALL_EXCEPT);
  const Matrix c = multiply(kOrder, Matrix(kElements, 0), Matrix(kElements, INFINITY));
  std::printf("%g, %s", std::abs(c.back()), std::fetestexcept(FE_INVALID) != 0 ? "invalid" : "no flag");
}

void trapping() {
  std::signal(SIGFPE, [](int) { _exit(write(STDOUT_FILENO, "trapped", 7) == 7 ? 0 : 1); });
  feenableexcept(FE_OVERFLOW | FE_INVALID);
  make_the_call();
  overflowing_product();
}

void hashing_a_random_product() {
  std::minstd_rand random(1);
  Matrix a(kElements);
  for (double& value : a) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  const Matrix c = multiply(kOrder, a, a);
  std::printf("%zx", std::hash<std::string_view>{}({reinterpret_cast<const char*>(c.data()), 8 * c.size()}));
}

/// Says whether the first column of a product is the same for any n, and whether A A' is right.
void comparing_columns() {
  constexpr int kRows = 40;
  constexpr int kDepth = 700;
  const double one = 1;
  const double zero = 0;
  std::minstd_rand random(1);
  Matrix a(std::size_t{kRows} * kDepth);
  for (double& value : a) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  Matrix first;
  for (const int n : {1, 3, kRows}) {
    Matrix c(std::size_t{kRows} * n);
    dgemm_("N", "T", &kRows, &n, &kDepth, &one, a.data(), &kRows, a.data(), &kRows, &zero, c.data(), &kRows);
    if (first.empty()) first = c;
    double corner = 0;
    for (int i = 0; i < kDepth; ++i) corner += a[std::size_t{kRows} * i] * a[std::size_t{kRows} * i + n - 1];
    const bool is_right = std::abs(c[std::size_t{kRows} * (n - 1)] - corner) < 1e-10;
    std::printf("%s ", !is_right                                           ? "wrong"
                       : std::equal(first.begin(), first.end(), c.begin()) ? "same"
                                                                           : "near");
  }
}

void repeating() {
  const int order = given_number();
  const Matrix ones(std::size_t(order) * order, 1);
  for (int call = 1; call < 40; ++call) multiply(order, ones, ones);
  print_distinct(multiply(order, ones, ones));
}

}  // namespace

Scenarios arithmetic_scenarios() {
  return {{"upward", rounding_upward},
          {"flags", reading_flags},
          {"infinity", multiplying_infinity_by_zero},
          {"traps", trapping},
          {"bits", hashing_a_random_product},
          {"columns", comparing_columns},
          {"repeating", repeating}};
}
