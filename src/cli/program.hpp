#pragma once

#include <unistd.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "system/process.hpp"

namespace tw::cli {

/// The user's program, for the commands that take `-- PROGRAM...`.
struct Program {
  std::vector<std::string> command;
  std::map<std::string, std::string> variables;  ///< Set on top of our own environment.
  /// After this, the program and its descendants get SIGTERM, and a little later SIGKILL.
  std::optional<double> limit_seconds;
  /// The same happens a little after SIGINT, SIGTERM or SIGHUP. No descendant then outlives the program.
  bool stops_when_signalled = false;
  int output = STDOUT_FILENO;        ///< Its standard output: STDERR_FILENO keeps ours free for `--json -`.
  std::string role = "the program";  ///< What messages call it.

  /// Puts `item` in front of a colon-separated list such as LD_PRELOAD, keeping what the user had there.
  void prepend(const std::string& variable, const std::string& item);
  void preload(const std::string& library);
  /// These two return false where the libraries were not built. They may put a link into `private_folder`.
  bool preload_ours(const char* name, const std::filesystem::path& private_folder);
  bool preload_drop_ins(const std::filesystem::path& private_folder);
};

struct Ending {
  int status = 0;  ///< As a shell has it: 128 plus the signal, for a program that was killed.
  bool timed_out = false;
  int signal = 0;     ///< SIGINT, SIGTERM or SIGHUP, if we were sent one meanwhile.
  int killed_by = 0;  ///< The signal that ended the program.
  double us = 0;      ///< How long it ran.

  /// `ended with status 3`, or `was killed by SIGSEGV (Segmentation fault)`.
  std::string text() const { return ExitStatus{status, killed_by}.text(); }
};

/// Runs a program on our standard streams, and passes on the signals that we are sent meanwhile.
/// If another signal kills it, says which. Throws an Error with TW_INVALID_ARGUMENT if it cannot be started.
Ending run_to_end(const Program& program);

/// Whether a word on the command line names a program, as opposed to a file of data.
bool is_program(const std::string& word);

/// In the libraries' folder. It holds the plug-in and its entry point, and nothing else that Python could
/// import.
constexpr const char* kTorchFolder = "tilewright-torch";

/// Where our shared libraries lie, in a build or an installation.
std::filesystem::path library_folder();
/// The same for lists such as LD_PRELOAD, which cannot quote a separator. It may be a link in
/// `private_folder`.
std::filesystem::path listable_library_folder(const std::filesystem::path& private_folder);

}  // namespace tw::cli
