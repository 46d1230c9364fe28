// Threads, children, signals, descriptors and limits.

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "subject.hpp"

namespace {

std::atomic<int> events = 0;

void on_a_small_stack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{128} << 10);
  pthread_t thread{};
  pthread_create(
      &thread, &attributes,
      [](void* nothing) {
        make_the_call();
        return nothing;
      },
      nullptr);
  pthread_join(thread, nullptr);
}

/// The request is pending all through the call, and takes effect at the program's own cancellation point.
void cancelled() {
  static Matrix result;
  pthread_t thread{};
  pthread_create(
      &thread, nullptr,
      [](void* nothing) {
        const Matrix ones(std::size_t{300} * 300, 1);
        pthread_cancel(pthread_self());
        result = multiply(300, ones, ones);
        pthread_testcancel();
        return nothing;
      },
      nullptr);
  void* ending = nullptr;
  pthread_join(thread, &ending);
  print_distinct(result);
  std::printf("%s", ending == PTHREAD_CANCELED ? "cancelled " : "returned ");
  make_the_call();
}

void cancelled_at_any_moment() {
  static const Matrix ones(std::size_t{300} * 300, 1);
  static Matrix c = ones;
  make_the_call();
  for (int round = 0; round < 10; ++round) {
    pthread_t thread{};
    pthread_create(
        &thread, nullptr,
        [](void* /*nothing*/) -> void* {
          const int order = 300;
          pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);  // NOLINT(cert-pos47-c)
          for (;;) {
            dgemm_("N", "N", &order, &order, &order, ones.data(), ones.data(), &order, ones.data(), &order,
                   ones.data(), c.data(), &order);
          }
        },
        nullptr);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
  }
  make_the_call();
}

long entries_of(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

void looking_for_traces() {
  prctl(PR_SET_CHILD_SUBREAPER, given_number());
  std::signal(SIGCHLD, [](int) { ++events; });
  pthread_atfork([] { ++events; }, nullptr, nullptr);
  const long descriptors = entries_of("/proc/self/fd") + (std::getenv("TILEWRIGHT_LOG") != nullptr ? 1 : 0);
  int ends[2] = {};
  if (pipe(ends) != 0) return;
  make_the_call();
  close(ends[1]);
  char byte = 0;
  std::printf("pipe %s, ", read(ends[0], &byte, 1) == 0 ? "ends" : "fails");
  close(ends[0]);
  std::printf("children %s, ",
              waitpid(-1, nullptr, WNOHANG | __WALL) < 0 && errno == ECHILD ? "none" : "some");
  std::printf("events %d, ", events.load());
  std::printf("descriptors %s", entries_of("/proc/self/fd") <= descriptors ? "kept" : "added");
}

/// A signal for the program's whole job, as Ctrl-C is, and one that interrupts it all through a call.
void among_signals() {
  setpgid(0, 0);
  std::signal(SIGINT, [](int) { ++events; });
  make_the_call();
  kill(0, SIGINT);
  std::signal(SIGALRM, [](int) {});
  ualarm(500, 500);
  make_the_call();
  ualarm(0, 0);
  std::printf("%d", events.load());
}

double seconds_of(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

void counting_cores() {
  constexpr int kOrder = 700;
  const Matrix ones(std::size_t{kOrder} * kOrder, 1);
  print_distinct(multiply(kOrder, ones, ones));
  std::vector<clockid_t> clocks = {CLOCK_PROCESS_CPUTIME_ID};
  if (const pid_t helper = find_helper()) clock_getcpuclockid(helper, &clocks.emplace_back());
  double wall = -seconds_of(CLOCK_MONOTONIC);
  double busy = 0;
  for (const clockid_t clock : clocks) busy -= seconds_of(clock);
  for (int call = 0; call < 10; ++call) multiply(kOrder, ones, ones);
  for (const clockid_t clock : clocks) busy += seconds_of(clock);
  wall += seconds_of(CLOCK_MONOTONIC);
  std::printf("%s", busy < 1.15 * wall ? "one core" : "more cores");
}

/// Whether the helper of a process goes when that ends in each way, even though a fork of it lives on.
void ending_in_every_way() {
  const std::function<void()> endings[] = {[] { _exit(0); }, [] { std::raise(SIGKILL); },
                                           [] { execl("/bin/sleep", "sleep", "100", nullptr); }};
  for (const auto& end : endings) {
    int ends[2] = {};
    pid_t ids[2] = {};  // of the helper, and of the fork
    if (pipe(ends) != 0) return;
    const pid_t program = fork();
    if (program == 0) {
      make_the_call();
      ids[0] = find_helper();
      if ((ids[1] = fork()) == 0) pause();
      if (write(ends[1], ids, sizeof ids) > 0) end();
    }
    if (read(ends[0], ids, sizeof ids) != sizeof ids) return;
    const auto is_running = [&] {  // a zombie has no program any more
      std::error_code gone;
      return std::filesystem::exists("/proc/" + std::to_string(ids[0]) + "/exe", gone);
    };
    for (int wait = 0; wait < 1000 && is_running(); ++wait)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::printf("%s ", ids[0] == 0 ? "none" : is_running() ? "stays" : "ends");
    kill(ids[1], SIGKILL);
    kill(program, SIGKILL);
    waitpid(program, nullptr, 0);
  }
}

/// The call, once the program has made a change to itself.
std::function<void()> call_after(void (*change)()) {
  return [change] {
    change();
    make_the_call();
  };
}

}  // namespace

Scenarios process_scenarios() {
  return {{"plain", call_after([] {})},
          {"sigchld_ignored", call_after([] { std::signal(SIGCHLD, SIG_IGN); })},
          {"no_linker", call_after([] { setenv("PATH", "/nowhere", 1); })},
          {"small_files", call_after([] {
             const rlimit limit{300 << 10, 300 << 10};
             setrlimit(RLIMIT_FSIZE, &limit);
           })},
          {"closing_descriptors", call_after([] {
             make_the_call();
             closefrom(STDERR_FILENO + 1);
           })},
          {"helper",
           [] {
             make_the_call();
             std::printf("%s", find_helper() != 0 ? "helper" : "alone");
           }},
          {"small_stack", on_a_small_stack},
          {"cancelled", cancelled},
          {"cancelled_async", cancelled_at_any_moment},
          {"traces", looking_for_traces},
          {"signals", among_signals},
          {"cores", counting_cores},
          {"endings", ending_in_every_way}};
}
