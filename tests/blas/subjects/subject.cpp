// A program that knows only BLAS. Its first argument names a scenario, and it prints what it sees.

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string_view>
#include <thread>
#include <vector>

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*);
extern "C" void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int,
                            double, double*, int);
extern "C" void dtrsm_(const char*, const char*, const char*, const char*, const int*, const int*,
                       const double*, const double*, const int*, double*, const int*);

namespace {

volatile std::sig_atomic_t signals_seen = 0;

/// C = A B + beta C, where A is all `value`, B all 1 and C all 1000.
std::vector<double> product(int m, int n, int k, double beta = 0, double value = 1) {
  const std::vector<double> a(std::size_t(m) * k, value);
  const std::vector<double> b(std::size_t(k) * n, 1);
  std::vector<double> c(std::size_t(m) * n, 1000);
  const double one = 1;
  dgemm_("N", "N", &m, &n, &k, &one, a.data(), &m, b.data(), &k, &beta, c.data(), &m);
  return c;
}

/// Solves with a lower triangle of ones, for a result that is all 2.
std::vector<double> solution(int order) {
  const std::vector<double> a(std::size_t(order) * order, 1);
  std::vector<double> b(a.size());
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = static_cast<double>(i % order + 1);
  const double two = 2;
  dtrsm_("L", "L", "N", "N", &order, &order, &two, a.data(), &order, b.data(), &order);
  return b;
}

void print_distinct(const std::vector<double>& values) {
  for (const double value : std::set(values.begin(), values.end())) std::printf("%g ", value);
  std::fflush(stdout);
}

/// The reference ends a program for a leading dimension of 0, and OpenBLAS does not.
void with_empty_b() {
  constexpr int kColumnMajor = 102;
  constexpr int kPlain = 111;
  std::vector<double> c(1, 1000);
  cblas_dgemm(kColumnMajor, kPlain, kPlain, 1, 1, 0, 1, c.data(), 1, c.data(), 0, 0, c.data(), 1);
  print_distinct(c);
}

void with_handler_and_traps() {
  std::signal(SIGUSR1, [](int) { signals_seen = signals_seen + 1; });
  print_distinct(product(37, 19, 23));
  constexpr int kTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
  feenableexcept(kTraps);
  const int traps = fegetexcept();
  print_distinct(solution(13));
  kill(getpid(), SIGUSR1);
  struct sigaction action {};
  bool others_kept = true;
  for (const int number : {SIGINT, SIGTERM, SIGUSR2}) {
    sigaction(number, nullptr, &action);
    others_kept &= action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN;
  }
  std::printf("signals %d, others %s, traps %s", signals_seen, others_kept ? "kept" : "taken",
              fegetexcept() == traps ? "kept" : "lost");
}

void across_a_fork() {
  print_distinct(product(3, 2, 5));
  if (fork() == 0) {
    print_distinct(product(3, 2, 6));
    _exit(0);
  }
  wait(nullptr);
  print_distinct(product(3, 2, 7));
}

void in_threads() {
  std::vector<double> results(4);
  std::vector<std::jthread> threads(results.size());
  for (std::size_t t = 0; t < threads.size(); ++t) {
    threads[t] = std::jthread([&results, t] {
      for (int call = 0; call < 20; ++call) results[t] += product(3, 2, 5, 0, static_cast<double>(t)).back();
    });
  }
  threads.clear();
  print_distinct(results);
}

void with_a_child(const char* self) {
  print_distinct(product(3, 2, 6));
  if (fork() == 0) execl(self, self, "ones", nullptr);
  wait(nullptr);
}

/// Calls once and waits to be ended. Ctrl-C reaches the parent too.
void without_end(bool presses_ctrl_c) {
  product(3, 2, 5);
  if (presses_ctrl_c) {
    kill(getppid(), SIGINT);
    std::raise(SIGINT);
  }
  pause();
}

void with_many_shapes(long calls, long shapes) {
  for (long call = 0; call < calls; ++call) {
    const int shape = static_cast<int>(call % shapes);
    const int size = 1 + shape % 4;
    const int ldc = size + shape / 4;
    const int one = 1;
    const double ones[4] = {1, 1, 1, 1};
    double c[4] = {};
    dgemm_("N", "N", &size, &one, &one, ones, ones, &size, ones, &one, ones, c, &ldc);
  }
}

void through_a_module(const char* path, const char* function) {
  std::vector<double> c(2);
  reinterpret_cast<void (*)(double*)>(dlsym(dlopen(path, RTLD_NOW | RTLD_LOCAL), function))(c.data());
  std::printf("%g %g", c[0], c[1]);
}

}  // namespace

extern "C" void xerbla_(const char* routine, const int* position, std::size_t length) {
  std::printf("%.*s%d ", static_cast<int>(length), routine, *position);
}

int main(int argc, char** argv) {
  alarm(300);
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  if (scenario == "ones") print_distinct(product(3, 2, 5));
  if (scenario == "illegal") print_distinct(product(3, 2, 0));  // which makes ldb 0
  if (scenario == "empty_b") with_empty_b();
  if (scenario == "mixed") {
    with_many_shapes(100000, 4);
    print_distinct(product(260, 260, 260));
  }
  if (scenario == "traps") with_handler_and_traps();
  if (scenario == "fork") across_a_fork();
  if (scenario == "threads") in_threads();
  if (scenario == "module") through_a_module(argv[2], argv[3]);
  if (scenario == "child") with_a_child(argv[0]);
  if (scenario == "endless" || scenario == "interrupted") without_end(scenario == "interrupted");
  if (scenario == "many") with_many_shapes(std::atol(argv[2]), std::atol(argv[3]));
  if (scenario == "square") print_distinct(product(128, 128, 128));
  if (scenario == "status") return std::atoi(argv[2]);
  if (scenario.starts_with("failing")) {
    print_distinct(scenario == "failing_dgemm" ? product(192, 192, 192, 1) : solution(192));
    print_distinct(product(3, 2, 5));
  }
}
