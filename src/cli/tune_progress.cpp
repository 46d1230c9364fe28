#include "cli/tune_progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <csignal>

#include "cli/output.hpp"
#include "problem/columns.hpp"
#include "problem/text.hpp"

namespace tw::cli {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

std::atomic<bool> interrupted = false;
std::atomic<int> interrupting_signal = 0;

void handle_signals(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

std::string time_left(const TunerProgress& progress) {
  if (!progress.seconds_left) return "starting";
  const auto seconds = static_cast<Index>(std::ceil(*progress.seconds_left));
  if (seconds >= 3600) return fmt::format("{} h {:02} min left", seconds / 3600, seconds / 60 % 60);
  return fmt::format("{}:{:02} left", seconds / 60, seconds % 60);
}

}  // namespace

std::string format_time(std::optional<double> us) {
  if (!us) return "-";
  return fmt::format("{:.{}f}", *us, *us < 10 ? 2 : *us < 1000 ? 1 : 0);
}

TuneProgress::TuneProgress(bool verbose)
    : verbose_(verbose), on_terminal_(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb") {}

std::jthread TuneProgress::follow(const Tuner& tuner) {
  return std::jthread([this, &tuner](const std::stop_token& stop) {
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      progress_ = tuner.progress();
      draw_bar();
      stopped.wait_for(lock, stop, std::chrono::milliseconds(200), [] { return false; });
    }
    progress_.reset();
    if (on_terminal_) std::fputs(kClearLine, stderr);
  });
}

void TuneProgress::draw_bar() const {
  constexpr int kWidth = 30;
  if (!on_terminal_ || !progress_) return;
  tell(fmt::format("{}[{:-<{}}] {:3.0f}%  {}", kClearLine,
                   std::string(static_cast<std::size_t>(progress_->fraction * kWidth), '#'), kWidth,
                   100 * progress_->fraction, time_left(*progress_)));
}

void TuneProgress::print(const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (on_terminal_ || !progress_) {
    tell(fmt::format("{}{}\n", on_terminal_ ? kClearLine : "", line));
  } else {
    tell(fmt::format("[{:3.0f}%, {}] {}\n", 100 * progress_->fraction, time_left(*progress_), line));
  }
  draw_bar();
}

void TuneProgress::measured(const Problem& problem, const Measurement& measurement) {
  if (measurement.is_timed()) {
    if (verbose_)
      print(fmt::format("  {}: {} {} us", describe(problem), measurement.candidate,
                        format_time(measurement.us)));
    return;
  }
  const std::string& detail = measurement.detail;
  print(fmt::format("  {}: {} rejected ({}): {}", describe(problem), measurement.candidate,
                    measurement.outcome, verbose_ ? detail : detail.substr(0, detail.find('\n'))));
}

void TuneProgress::won(const Problem& problem, const WinnerRecord& winner) {
  print(fmt::format("{}: {} -> {} us", describe(problem), format_time(winner.untuned_us),
                    format_time(winner.us)));
}

void TuneProgress::renewing(Index stale_winners) {
  print(fmt::format("tilewright: rebuilding and checking {} first", counted(stale_winners, "stale winner")));
}

void TuneProgress::refused(const Problem& problem, const std::string& cause) {
  print(fmt::format("{}: {}", describe(problem), cause));
}

Interruption::Interruption() {
  handle_signals([](int signal) {
    interrupting_signal = signal;
    interrupted = true;
  });
}

Interruption::~Interruption() { handle_signals(SIG_DFL); }

const std::atomic<bool>& Interruption::flag() { return interrupted; }

void Interruption::pass_on() {
  if (!interrupted) return;
  handle_signals(SIG_DFL);
  std::raise(interrupting_signal);
}

}  // namespace tw::cli
