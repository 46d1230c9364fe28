// A program that knows only LAPACK. Its first argument names a scenario, and it prints what it sees. The
// small matrices have exact factors, so every LAPACK prints the same.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string_view>
#include <vector>

extern "C" {
void dpotrf_(const char*, const int*, double*, const int*, int*);
void dpotrs_(const char*, const int*, const int*, double*, const int*, double*, const int*, int*);
void dposv_(const char*, const int*, const int*, double*, const int*, double*, const int*, int*);
void dgetrf_(const int*, const int*, double*, const int*, int*, int*);
void dgetrs_(const char*, const int*, const int*, double*, const int*, int*, double*, const int*, int*);
void dgetri_(const int*, double*, const int*, int*, double*, const int*, int*);
void dgesv_(const int*, const int*, double*, const int*, int*, double*, const int*, int*);

using Wide = std::int64_t;
void scipy_dgesv_64_(const Wide*, const Wide*, double*, const Wide*, Wide*, double*, const Wide*, Wide*);
void scipy_dgetri_64_(const Wide*, double*, const Wide*, Wide*, double*, const Wide*, Wide*);

void xerbla_(const char* routine, const int* position, std::size_t length) {
  std::printf("%.*s %d; ", static_cast<int>(length), routine, *position);
}
}

namespace {

using Numbers = std::vector<double>;
constexpr int kOrder = 3;
constexpr int kLd = 4;
constexpr int kOne = 1;
constexpr double kGap = 99;

const Numbers kGeneral = {1, 4, 2, kGap, 1.5, 2, 3, kGap, 3, 8, 6, kGap};
const Numbers kSingular = {1, 4, 2, kGap, 0.5, 2, 1, kGap, 3, 8, 8, kGap};
const Numbers kRightSide = {1, 2, 3, kGap};

template <class Integer>
void print(const std::vector<Integer>& values) {
  for (const Integer value : values) std::printf("%g ", static_cast<double>(value) + 0.0);
  std::printf("; ");
}

/// The other triangle is marked, to show a write there.
Numbers symmetric(char uplo, double second_pivot) {
  Numbers a = {4, 2, 6, kGap, 2, 1 + second_pivot, 5, kGap, 6, 5, 26, kGap};
  for (const int place : uplo == 'l' ? std::vector{4, 8, 9} : std::vector{1, 2, 6}) a[place] = -kGap;
  return a;
}

void solve(Numbers a) {
  Numbers b = kRightSide;
  std::vector<int> pivots(kOrder + 1, -1);
  int info = -1;
  dgesv_(&kOrder, &kOne, a.data(), &kLd, pivots.data(), b.data(), &kLd, &info);
  print(a), print(b), print(pivots), print<int>({info});
}

void invert(Numbers a) {
  std::vector<int> pivots(kOrder);
  Numbers work(kOrder);
  int info = -1;
  dgetrf_(&kOrder, &kOrder, a.data(), &kLd, pivots.data(), &info);
  dgetri_(&kOrder, a.data(), &kLd, pivots.data(), work.data(), &kOrder, &info);
  print(a), print<int>({info});
}

void solve_with_pivots(std::vector<int> pivots) {
  Numbers factors = {4, 0.5, 0.25, kGap, 2, 2, 0.5, kGap, 8, 4, 1, kGap};
  Numbers b = kRightSide;
  int info = -1;
  dgetrs_("t", &kOrder, &kOne, factors.data(), &kLd, pivots.data(), b.data(), &kLd, &info);
  print(b), print<int>({info});
}

void with_regular_matrices() {
  solve({1, 4, 2, kGap, 1.5, 2, 3, kGap, 5, 8, 8, kGap});
  invert({1, 4, 2, kGap, 1.5, 2, 3, kGap, 5, 8, 8, kGap});
  solve_with_pivots({2, 3, 3});
  for (const char uplo : {'l', 'u'}) {
    Numbers a = symmetric(uplo, 4);
    Numbers b = kRightSide;
    int info = -1;
    dposv_(&uplo, &kOrder, &kOne, a.data(), &kLd, b.data(), &kLd, &info);
    dpotrs_(&uplo, &kOrder, &kOne, a.data(), &kLd, b.data(), &kLd, &info);
    print(a), print(b), print<int>({info});
  }
}

void with_repeated_calls() {
  for (int call = 0; call < 3; ++call) solve(call == 1 ? kSingular : kGeneral);
  for (const int order : {3, 3, 2}) {
    Numbers a = symmetric('l', 4);
    int info = -1;
    dpotrf_("l", &order, a.data(), &kLd, &info);
    print(a);
  }
}

void with_failures() {
  solve(kSingular);
  invert(kSingular);
  for (const char uplo : {'l', 'u'}) {
    Numbers a = symmetric(uplo, -4);
    Numbers b = kRightSide;
    int info = -1;
    dposv_(&uplo, &kOrder, &kOne, a.data(), &kLd, b.data(), &kLd, &info);
    print<double>({a[0], a[1], a[4], a[3]}), print(b), print<int>({info});
  }
}

void with_what_only_the_host_can_do() {
  solve({1, 4, 2, kGap, 1.5, INFINITY, 3, kGap, 5, 8, 8, kGap});
  solve_with_pivots({3, 1, 2});
}

void with_nothing_to_compute() {
  Numbers a = kGeneral;
  Numbers work(kOrder);
  std::vector<int> pivots = {1, 2, 3};
  int info = 1;
  const int none = 0;
  const int query = -1;
  dpotrf_("x", &kOrder, a.data(), &kLd, &info), print<int>({info});
  dgetrf_(&kOrder, &kOrder, a.data(), &kOne, pivots.data(), &info), print<int>({info});
  dgetri_(&kOrder, a.data(), &kLd, pivots.data(), work.data(), &kOne, &info), print<int>({info});
  dgetri_(&kOrder, a.data(), &kLd, pivots.data(), work.data(), &query, &info), print<int>({info});
  dgetrf_(&none, &kOrder, a.data(), &kLd, pivots.data(), &info);
  print(a), print(work), print(pivots);
}

/// No library here has these names.
void with_wide_integers_and_no_library() {
  Numbers a = {0, 2, 4, 0};
  Numbers b = {8, 6};
  Numbers work(2);
  std::vector<Wide> pivots(2, -1);
  Wide info = -1;
  const Wide order = 2;
  const Wide one = 1;
  const Wide query = -1;
  scipy_dgesv_64_(&order, &one, a.data(), &order, pivots.data(), b.data(), &one, &info), print<Wide>({info});
  scipy_dgesv_64_(&order, &one, a.data(), &order, pivots.data(), b.data(), &order, &info);
  print(b), print(pivots), print<Wide>({info});
  scipy_dgetri_64_(&order, a.data(), &order, pivots.data(), work.data(), &query, &info), print(work);
  scipy_dgetri_64_(&order, a.data(), &order, pivots.data(), work.data(), &order, &info), print(a);
}

/// The matrix reverses a vector, and doubles it.
void with_a_large_system() {
  const int order = 400;
  Numbers a(std::size_t{order} * order);
  for (int column = 0; column < order; ++column) a[(column + 1) * order - 1 - column] = 2;
  Numbers b(order, 2);
  b.back() = 6;
  std::vector<int> pivots(order);
  int info = -1;
  dgesv_(&order, &kOne, a.data(), &order, pivots.data(), b.data(), &order, &info);
  print<double>({b.front(), b.back()});
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  if (scenario == "regular") with_regular_matrices();
  if (scenario == "repeated") with_repeated_calls();
  if (scenario == "failures") with_failures();
  if (scenario == "for_the_host") with_what_only_the_host_can_do();
  if (scenario == "nothing") with_nothing_to_compute();
  if (scenario == "alone") with_wide_integers_and_no_library();
  if (scenario == "large") with_a_large_system();
}
