// A helper that cannot start, is killed or is stopped.

#include <sys/resource.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include "subject.hpp"

namespace {

using Seconds = std::chrono::duration<double>;
constexpr int kExactOrder = 256;

/// Exact results, in which every element would show a step that was done twice, or not at all.
class ExactCalls {
 public:
  ExactCalls() {
    for (int column = 0; column < kExactOrder; ++column) {
      for (int row = 0; row < kExactOrder; ++row) {
        rows_.push_back(row + 1);
        columns_.push_back(column + 1);
        sums_.push_back(kExactOrder * (row + 1.0) * (column + 1) + row + 1);
        products_.push_back((row + 1.0) * (column + 1));
      }
    }
  }

  /// A product with beta 1, and a solve with a lower triangle of ones, which is in place.
  bool are_right() const {
    const Matrix ones(rows_.size(), 1);
    Matrix solution = products_;
    dtrsm_("L", "L", "N", "N", &kExactOrder, &kExactOrder, ones.data(), ones.data(), &kExactOrder,
           solution.data(), &kExactOrder);
    return multiply(kExactOrder, rows_, columns_, 1, rows_) == sums_ && solution == columns_;
  }

 private:
  Matrix rows_, columns_, sums_, products_;
};

/// Calls again and again until the helper has been killed, `delay` after it appears or after the first calls.
int survive_a_kill(const ExactCalls& calls, Seconds delay, bool waits_for_first_calls) {
  bool is_right = !waits_for_first_calls || calls.are_right();
  std::atomic<bool> has_killed = false;
  const std::jthread killer([&] {
    pid_t helper = 0;
    while ((helper = find_helper()) == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    std::this_thread::sleep_for(delay);
    kill(helper, SIGKILL);
    has_killed = true;
  });
  while (!has_killed) is_right &= calls.are_right();
  return calls.are_right() && is_right ? 0 : 1;
}

/// One kill in four comes while the helper starts, and the others in the thick of the calls.
void killing_helpers() {
  const ExactCalls calls;
  int wrong = in_a_fork([&] { return calls.are_right() ? 0 : 1; });  // this one compiles
  std::minstd_rand random(1);
  for (int trial = 0; trial < given_number(); ++trial) {
    const bool is_early = trial % 4 == 0;
    const Seconds delay(std::uniform_real_distribution(0.0, is_early ? 0.3 : 0.05)(random));
    wrong += in_a_fork([&] { return survive_a_kill(calls, delay, !is_early); }) != 0 ? 1 : 0;
  }
  std::printf("%d wrong", wrong);
}

void stopping_the_helper() {
  make_the_call();
  if (const pid_t helper = find_helper()) kill(helper, SIGSTOP);
  std::printf("%s", ExactCalls().are_right() ? "right" : "wrong");
}

/// The helper's loader can open no library.
void with_no_descriptors_left() {
  std::fesetround(FE_UPWARD);  // this call loads the drop-in, and starts no helper
  multiply(1, {1}, {1});
  std::fesetround(FE_TONEAREST);
  const rlimit limit{3, 3};
  setrlimit(RLIMIT_NOFILE, &limit);
  make_the_call();
}

}  // namespace

Scenarios failure_scenarios() {
  return {{"killing", killing_helpers},
          {"stopping", stopping_the_helper},
          {"no_descriptors", with_no_descriptors_left}};
}
