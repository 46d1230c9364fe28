// A program that calls LAPACK's QR, eigenvalue and SVD routines, and prints what every LAPACK would agree on.
// Its argument is a scenario. With WIDE_NAMES set it calls NumPy's names, which no library here has.

#include <dlfcn.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

extern "C" void xerbla_(const char* routine, const int* position, std::size_t length) {
  const std::string name(routine, length);
  std::printf("%s %d; ", name.substr(0, name.find(' ')).c_str(), *position);
}

namespace {

/// Letters are integers too. On a little-endian machine, one of 64 bits serves for every width.
using Integers = std::map<std::string, std::int64_t>;
constexpr double kUntouched = 99;
const bool kIsWide = std::getenv("WIDE_NAMES") != nullptr;

const std::map<std::string, std::string> kForms = {
    {"dgeqrf", "m n a lda tau work lwork info"},
    {"dorgqr", "m n k a lda tau work lwork info"},
    {"zungqr", "m n k a lda tau work lwork info"},
    {"dsyev", "jobz uplo n a lda w work lwork info"},
    {"zheev", "jobz uplo n a lda w work lwork rwork info"},
    {"dsyevd", "jobz uplo n a lda w work lwork iwork liwork info"},
    {"zheevd", "jobz uplo n a lda w work lwork rwork lrwork iwork liwork info"},
    {"dsyevr",
     "jobz range uplo n a lda vl vu il iu abstol found w z ldz isuppz work lwork iwork liwork info"},
    {"zheevr",
     "jobz range uplo n a lda vl vu il iu abstol found w z ldz isuppz work lwork rwork lrwork iwork liwork "
     "info"},
    {"dgesvd", "jobu jobvt m n a lda w u ldu vt ldvt work lwork info"},
    {"zgesvd", "jobu jobvt m n a lda w u ldu vt ldvt work lwork rwork info"},
    {"dgesdd", "jobz m n a lda w u ldu vt ldvt work lwork iwork info"},
    {"zgesdd", "jobz m n a lda w u ldu vt ldvt work lwork rwork iwork info"}};

/// A routine's arguments by name. What is not an integer is an array.
class Call {
 public:
  Call(std::string routine, const Integers& chosen) : routine_(std::move(routine)), integers_(chosen) {
    integers_.insert({{"jobz", routine_.ends_with("dd") ? 'S' : 'v'},
                      {"jobu", 'S'},
                      {"jobvt", 'S'},
                      {"uplo", 'L'},
                      {"range", 'A'},
                      {"m", 3},
                      {"n", 3},
                      {"k", 3},
                      {"il", 1},
                      {"iu", 1},
                      {"vl", 0},
                      {"vu", 0},
                      {"abstol", 0},
                      {"found", 0},
                      {"info", 1}});
    ld_ = std::max(integers_["m"], integers_["n"]) + 1;
    for (const char* name : {"lda", "ldu", "ldvt", "ldz"}) integers_.try_emplace(name, ld_);
    for (const char* name : {"lwork", "lrwork", "liwork"}) integers_.try_emplace(name, 1000);
  }

  std::int64_t& integer(const std::string& name) { return integers_.at(name); }
  std::vector<double>& array(const std::string& name) {
    return arrays_.try_emplace(name, 2000 + 8 * ld_ * ld_, kUntouched).first->second;
  }
  double& at(const std::string& name, std::int64_t row, std::int64_t column) {
    return array(name)[column * ld_ + row];
  }

  /// With distinct values. A routine that reads one triangle finds NaN in the other.
  Call& with_a_matrix() {
    const bool has_triangle = kForms.at(routine_).find("uplo") != std::string::npos;
    for (int j = 0; j < integer("n"); ++j) {
      for (int i = 0; i < integer("m"); ++i) {
        const bool is_read = !has_triangle || (integer("uplo") == 'L' ? i >= j : i <= j);
        at("a", i, j) = is_read ? std::sin(1.0 + i * i + 2.0 * j * j * j + i * j) : NAN;
      }
    }
    return *this;
  }

  /// Returns `info`.
  int run() {
    std::array<void*, 26> words{};
    words.fill(reinterpret_cast<void*>(1));  // NOLINT(performance-no-int-to-ptr): the options' lengths
    std::istringstream form(kForms.at(routine_));
    auto* word = words.data();
    for (std::string name; form >> name;)
      *word++ = integers_.contains(name) ? static_cast<void*>(&integer(name)) : array(name).data();
    void* const function =
        dlsym(RTLD_DEFAULT, (kIsWide ? "scipy_" + routine_ + "_64_" : routine_ + '_').c_str());
    std::apply([&](auto... all) { reinterpret_cast<void (*)(decltype(all)...)>(function)(all...); }, words);
    return static_cast<int>(integer("info"));
  }

  /// With the workspace that a query asks for.
  void run_as_numpy_does() {
    integer("lwork") = -1;
    run();
    const double best = std::exchange(array("work")[0], 0);
    integer("lwork") = static_cast<std::int64_t>(best);
    if (kForms.at(routine_).find("liwork") != std::string::npos) integer("liwork") = 10 * ld_;
    const int info = run();
    std::printf("\n%s info %d", routine_.c_str(), info);
    if (info == 0 && array("work")[0] != best) std::fprintf(stderr, "WORK(1) is not what the query gave\n");
  }

  /// The signs of vectors are each library's own. A row and a column more show a stray write.
  void print(const std::string& name) {
    std::printf("; %s", name.c_str());
    for (int place = 0; place < ld_ * ld_; ++place) std::printf(" %.6g", std::abs(array(name)[place]));
  }

  bool has_written(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      for (const double value : array(name)) {
        if (value != kUntouched) return true;
      }
    }
    return false;
  }

 private:
  std::string routine_;
  Integers integers_;
  std::map<std::string, std::vector<double>> arrays_;
  std::int64_t ld_;
};

void factor_and_form_q(int m, int n, int columns) {
  Call factor("dgeqrf", {{"m", m}, {"n", n}});
  factor.with_a_matrix().run_as_numpy_does();
  factor.print("a"), factor.print("tau");
  const int k = std::min(m, n);
  Call form("dorgqr", {{"m", m}, {"n", columns}, {"k", k}});
  form.array("tau") = factor.array("tau");
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i < m; ++i) form.at("a", i, j) = i > j && j < k ? factor.at("a", i, j) : NAN;
  }
  form.run_as_numpy_does();
  form.print("a");
}

void find_eigenvalues(const std::string& routine, char jobz, char uplo) {
  Call call(routine, {{"jobz", jobz}, {"uplo", uplo}});
  call.with_a_matrix().run_as_numpy_does();
  call.print("w"), call.print("z");
  if (jobz == 'V' && routine != "dsyevr") {
    call.print("a");
  } else {
    std::printf("; other triangle %g", uplo == 'L' ? call.at("a", 0, 2) : call.at("a", 2, 0));
  }
  std::printf("; found %d", static_cast<int>(call.integer("found")));
}

void decompose(const std::string& routine, const Integers& arguments) {
  Call call(routine, arguments);
  call.with_a_matrix().run_as_numpy_does();
  call.print("w"), call.print("u"), call.print("vt");
  const bool has_left = call.integer("jobu") == 'O';
  if (!has_left && call.integer("jobvt") != 'O' && call.integer("jobz") != 'O') return;
  // What the vectors do not fill of A is destroyed.
  const std::int64_t count = std::min(call.integer("m"), call.integer("n"));
  for (int i = 0; i < count && call.integer("jobz") != 'O'; ++i)
    (has_left ? call.at("a", i, count) : call.at("a", count, i)) = 0;
  call.print("a");
}

void with_every_job() {
  factor_and_form_q(3, 2, 2), factor_and_form_q(3, 2, 3), factor_and_form_q(2, 3, 2);
  for (const char* routine : {"dsyev", "dsyevd", "dsyevr"}) {
    for (const char jobz : {'N', 'V'})
      find_eigenvalues(routine, jobz, 'L'), find_eigenvalues(routine, jobz, 'U');
  }
  for (const int m : {2, 3}) {
    for (const char left : {'N', 'S', 'A', 'O'}) {
      decompose("dgesdd", {{"m", m}, {"n", 5 - m}, {"jobz", left}});
      for (const char right : {'N', 'S', 'A', 'O'}) {
        if (left != 'O' || right != 'O')
          decompose("dgesvd", {{"m", m}, {"n", 5 - m}, {"jobu", left}, {"jobvt", right}});
      }
    }
  }
}

/// Each argument in turn is just too small, or no option.
void with_illegal_arguments() {
  const Integers illegal = {{"jobz", 'X'}, {"jobu", 'X'}, {"jobvt", 'X'}, {"uplo", 'X'},  {"range", 'X'},
                            {"m", -1},     {"n", -1},     {"k", 4},       {"lda", 2},     {"ldu", 2},
                            {"ldvt", 2},   {"ldz", 2},    {"lwork", 2},   {"lrwork", 33}, {"liwork", 17}};
  const auto attempt = [](const std::string& routine, const Integers& arguments) {
    Call call(routine, arguments);
    const int info = call.run();
    std::printf("%d%s\n", info, call.has_written({"a", "tau", "w", "u", "vt", "z"}) ? " written" : "");
  };
  for (const auto& [routine, form] : kForms) {
    std::istringstream names(form);
    for (std::string name; names >> name;) {
      if (illegal.contains(name)) attempt(routine, {{name, illegal.at(name)}});
    }
  }
  attempt("dgesvd", {{"jobu", 'O'}, {"jobvt", 'O'}});
  attempt("dgesdd", {{"jobz", 'O'}, {"ldvt", 2}});
  attempt("dgesdd", {{"jobz", 'O'}, {"m", 2}, {"ldu", 1}});
  attempt("dorgqr", {{"n", 4}});
}

void with_nan() {
  for (const char* routine : {"dgeqrf", "dsyevd", "dgesvd", "dgesdd"}) {
    Call call(routine, {});
    call.with_a_matrix().at("a", 2, 1) = NAN;
    call.run_as_numpy_does();
    call.print("a"), call.print("w"), call.print("u");
  }
}

/// Large enough for `tune` to measure.
void with_a_large_matrix(const std::string& routine, char job) {
  Call call(routine, {{"m", 140}, {"n", 120}, {"jobz", job}, {"jobu", job}, {"jobvt", job}});
  call.with_a_matrix().run_as_numpy_does();
  std::printf("; %.6f", call.array("w")[0]);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string scenario = argc > 1 ? argv[1] : "";
  if (scenario == "jobs") with_every_job();
  if (scenario == "illegal") with_illegal_arguments();
  if (scenario == "nan") with_nan();
  if (scenario.starts_with("dges")) with_a_large_matrix(scenario.substr(0, 6), scenario.back());
}
