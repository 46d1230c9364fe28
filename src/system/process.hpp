#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The one way in which the command starts other programs. Process libraries reset a child's signals or close
// its descriptors, but a program under `run` must inherit exactly what it would have without us.
namespace tw {

/// Call first in `main`. It undoes, for this process alone, what would break it: a closed standard stream, an
/// ignored SIGCHLD, and the signals that a failed write raises. Children still get all of these as we did.
void shield_this_process();

struct ProcessOptions {
  std::vector<std::string> command;              ///< The first word is looked up on PATH.
  std::map<std::string, std::string> variables;  ///< Set on top of our own environment.
  /// Our descriptors that become its standard input, output and error.
  std::array<int, 3> streams = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
  /// In a group of its own, Ctrl-C passes it by, and `kill` takes its children too.
  bool own_group = false;
  std::string file;  ///< What to run, if not the first word.
};

struct ExitStatus {
  int code = 0;    ///< As a shell has it: 128 plus the signal, for a process that was killed.
  int signal = 0;  ///< The one that killed it.

  /// `ended with status 3`, or `was killed by SIGSEGV (Segmentation fault)`.
  std::string text() const;
};

/// A child process. One that still runs is killed with its owner.
class Process {
 public:
  /// Throws an Error with TW_INVALID_ARGUMENT if it cannot be started.
  explicit Process(const ProcessOptions& options);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// It stays this process's own until `wait` or `kill`.
  pid_t id() const { return id_; }
  bool has_ended() const;
  ExitStatus wait();
  /// Sends SIGKILL and waits. A process that had already ended keeps its own status.
  ExitStatus kill();

 private:
  pid_t id_ = 0;
  bool own_group_;
  std::optional<ExitStatus> status_;
};

/// The executable file that a command's first word stands for.
std::optional<std::filesystem::path> find_program(const std::string& word);

struct Captured {
  ExitStatus status;
  std::string output;
  std::string errors;
};

/// Runs a tool to its end, with `input` as its standard input. Throws as Process does.
Captured capture(ProcessOptions options, std::string_view input = "");

}  // namespace tw
