#include "cli/program.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <fstream>
#include <thread>

#include "cli/output.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw::cli {
namespace {

/// While it lives, the signals that would end us go to the child instead.
class SignalRelay {
 public:
  SignalRelay() {
    request_to_end_ = 0;
    struct sigaction relay = {};
    relay.sa_sigaction = pass_on;
    relay.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
      sigaction(signal, nullptr, &before_[signal]);
      // What is ignored, as under nohup, stays so for the child too.
      if (before_[signal].sa_handler != SIG_IGN) sigaction(signal, &relay, nullptr);
    }
  }
  ~SignalRelay() {
    for (const auto& [signal, action] : before_) sigaction(signal, &action, nullptr);
    child_ = 0;
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  void aim_at(pid_t child) {
    child_ = child;
    if (const int signal = early_.exchange(0)) kill(child, signal);
  }

  static int request_to_end() { return request_to_end_; }

 private:
  static void pass_on(int signal, siginfo_t* info, void* /*context*/) {
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP) request_to_end_ = signal;
    // A terminal's keys reach the whole process group, so the child has those already.
    const bool from_keyboard = info->si_code == SI_KERNEL && signal != SIGHUP;
    if (child_ == 0) {
      early_ = signal;
    } else if (!from_keyboard && info->si_pid != child_) {
      kill(child_, signal);
    }
  }

  static inline std::atomic<pid_t> child_ = 0;
  static inline std::atomic<int> early_ = 0;
  static inline std::atomic<int> request_to_end_ = 0;
  std::map<int, struct sigaction> before_;
};

/// The child shares our process group, so that it can read the terminal; its descendants must be looked up.
std::vector<pid_t> with_descendants(pid_t root) {
  std::vector<pid_t> tree = {root};
  for (std::size_t i = 0; i < tree.size(); ++i) {
    std::error_code gone;
    for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", tree[i]), gone), end;
         thread != end; thread.increment(gone)) {
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) tree.push_back(child);
    }
  }
  return tree;
}

constexpr double kGraceSeconds = 3;

template <class Condition>
bool holds_within(double seconds, const Condition& condition) {
  const auto start = std::chrono::steady_clock::now();
  do {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  } while (std::chrono::steady_clock::now() - start < std::chrono::duration<double>(seconds));
  return false;
}

bool ends_within(const Process& child, double seconds) {
  return holds_within(seconds, [&] { return child.has_ended(); });
}

void stop_program(const Process& child) {
  for (const int signal : {SIGTERM, SIGKILL}) {
    for (const pid_t process : with_descendants(child.id())) kill(process, signal);
    if (ends_within(child, kGraceSeconds)) return;
  }
}

/// While it lives, the processes that the program leaves behind become our children, so that we can find
/// them.
class Orphanage {
 public:
  Orphanage() { prctl(PR_SET_CHILD_SUBREAPER, 1); }
  ~Orphanage() { prctl(PR_SET_CHILD_SUBREAPER, 0); }
  Orphanage(const Orphanage&) = delete;
  Orphanage& operator=(const Orphanage&) = delete;

  void stop_orphans() const {
    for (const int signal : {SIGTERM, SIGKILL}) {
      for (const pid_t process : living()) kill(process, signal);
      if (holds_within(kGraceSeconds, [this] { return living().empty(); })) return;
    }
  }

 private:
  std::vector<pid_t> living() const {
    std::vector<pid_t> processes = with_descendants(getpid());
    std::erase_if(processes, [this](pid_t process) {
      return std::ranges::count(strangers_, process) > 0 || waitpid(process, nullptr, WNOHANG) == process;
    });
    return processes;
  }

  std::vector<pid_t> strangers_ =
      with_descendants(getpid());  ///< Ourselves, and children from before an `exec`.
};

/// Ends the program at its time limit or on a signal, where it is to be. Returns whether its time ran out.
bool watch_over(const Program& program, const Process& child) {
  if (!program.limit_seconds && !program.stops_when_signalled) return false;
  const bool timed_out = !holds_within(program.limit_seconds.value_or(HUGE_VAL), [&] {
    return child.has_ended() || (program.stops_when_signalled && SignalRelay::request_to_end() != 0);
  });
  if (timed_out || !ends_within(child, kGraceSeconds)) stop_program(child);
  return timed_out;
}

}  // namespace

void Program::preload(const std::string& library) {
  // A program built with AddressSanitizer otherwise refuses to start behind a preloaded library.
  if (!variables.contains("LD_PRELOAD")) prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
  prepend("LD_PRELOAD", library);
}

bool Program::preload_ours(const char* name, const std::filesystem::path& private_folder) {
  if (!exists(library_folder() / name)) return false;
  preload(listable_library_folder(private_folder) / name);
  return true;
}

bool Program::preload_drop_ins(const std::filesystem::path& private_folder) {
  preload_ours("libtilewright_dlsym.so", private_folder);  // first, since it must come after the fronts
  bool found = false;
  for (const char* name : {"libtilewright_blas.so", "libtilewright_cublas.so", "libtilewright_opencl.so"})
    found |= preload_ours(name, private_folder);
  return found;
}

void Program::prepend(const std::string& variable, const std::string& item) {
  std::string& list =
      variables.try_emplace(variable, environment(variable.c_str()).value_or("")).first->second;
  list = list.empty() ? item : item + ':' + list;
}

Ending run_to_end(const Program& program) {
  require(!program.command.empty(), "name a program after --");
  SignalRelay relay;
  std::optional<Orphanage> orphanage;
  if (program.stops_when_signalled) orphanage.emplace();
  const auto start = std::chrono::steady_clock::now();
  Process child({program.command, program.variables, {STDIN_FILENO, program.output, STDERR_FILENO}});
  relay.aim_at(child.id());

  const bool timed_out = watch_over(program, child);
  const ExitStatus status = child.wait();
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  const int signal = SignalRelay::request_to_end();
  if (orphanage && (timed_out || signal != 0)) orphanage->stop_orphans();
  // A shell, too, keeps quiet about a closed pipe and about what the user asked for.
  if (status.signal != 0 && status.signal != SIGPIPE && status.signal != signal && !timed_out)
    warn(fmt::format("{} {}", program.role, status.text()));
  return {status.code, timed_out, signal, status.signal, elapsed.count()};
}

bool is_program(const std::string& word) {
  std::error_code missing;
  if (!std::filesystem::exists(word, missing)) return word != "-" && find_program(word).has_value();
  // Files from Windows or a shared folder are all marked executable, so their first bytes have to tell.
  std::string start(4, '\0');
  if (std::filesystem::is_regular_file(word, missing))
    std::ifstream(word).read(start.data(), std::ssize(start));
  return start == "\177ELF" || word.ends_with(".py");
}

std::filesystem::path library_folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "lib";
}

std::filesystem::path listable_library_folder(const std::filesystem::path& private_folder) {
  if (library_folder().string().find_first_of(" :;") == std::string::npos) return library_folder();
  if (!exists(private_folder / "lib")) create_directory_symlink(library_folder(), private_folder / "lib");
  return private_folder / "lib";
}

}  // namespace tw::cli
