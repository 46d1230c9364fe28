#include "system/process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include "problem/error.hpp"
#include "problem/text.hpp"
#include "system/descriptor.hpp"

namespace tw {
namespace {

struct ShieldedSignal {
  int number;
  sighandler_t ours;
  std::optional<sighandler_t> inherited;
};
/// With SIGCHLD ignored, no child's status is kept. The other two would end us before we can clean up.
std::array<ShieldedSignal, 3> shielded_signals = {
    {{SIGCHLD, SIG_DFL}, {SIGPIPE, SIG_IGN}, {SIGXFSZ, SIG_IGN}}};

[[noreturn]] void throw_errno(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

/// Runs between `fork` and `exec`, where nothing may allocate. `posix_spawn` cannot make a child ignore a
/// signal.
[[noreturn]] void become(const ProcessOptions& options, char** words, char** variables, int failure_pipe) {
  for (const ShieldedSignal& shielded : shielded_signals) {
    if (shielded.inherited) std::signal(shielded.number, *shielded.inherited);
  }
  if (options.own_group) setpgid(0, 0);
  for (int stream = 0; stream < std::ssize(options.streams); ++stream) dup2(options.streams[stream], stream);
  execvpe(options.file.empty() ? words[0] : options.file.c_str(), words, variables);
  const int failure = errno;
  std::ignore = write(failure_pipe, &failure, sizeof failure);
  _exit(EXIT_FAILURE);
}

/// Unlike a pipe it never fills, and unlike a temporary file it is gone when we are killed.
Descriptor memory_file(std::string_view bytes = "") {
  Descriptor file(memfd_create("tilewright", MFD_CLOEXEC));
  if (pwrite(file.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw_errno("cannot make a file in memory");
  return file;
}

std::string all_bytes_of(const Descriptor& file) {
  std::string bytes(lseek(file.get(), 0, SEEK_END), '\0');
  if (pread(file.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw_errno("cannot read a program's output");
  return bytes;
}

}  // namespace

void shield_this_process() {
  // The next file to be opened would take a closed stream's number, and get its text. Read-only, the stand-in
  // still fails every write.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
  for (ShieldedSignal& shielded : shielded_signals)
    shielded.inherited = std::signal(shielded.number, shielded.ours);
}

std::string ExitStatus::text() const {
  if (signal == 0) return fmt::format("ended with status {}", code);
  const char* const name = sigabbrev_np(signal);
  if (name == nullptr) return fmt::format("was killed by signal {}", signal);
  return fmt::format("was killed by SIG{} ({})", name, sigdescr_np(signal));
}

Process::Process(const ProcessOptions& options) : own_group_(options.own_group) {
  std::vector<std::string> command = options.command;
  std::vector<std::string> entries = environment_with(options.variables);
  std::vector<char*> words = null_terminated(command);
  std::vector<char*> variables = null_terminated(entries);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot start a process");
  const Descriptor failures(ends[0]);
  {
    const Descriptor childs_end(ends[1]);
    id_ = fork();
    if (id_ < 0) throw_errno("cannot start a process");
    if (id_ == 0) become(options, words.data(), variables.data(), childs_end.get());
  }
  int failure = 0;  // a successful `exec` closes the pipe with nothing in it
  if (TEMP_FAILURE_RETRY(read(failures.get(), &failure, sizeof failure)) <= 0) return;
  wait();
  fail(TW_INVALID_ARGUMENT, "cannot run {}: {}", command[0], std::strerror(failure));
}

Process::~Process() {
  if (status_) return;
  ::kill(own_group_ ? -id_ : id_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

bool Process::has_ended() const {
  siginfo_t info = {};
  return status_ || waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

ExitStatus Process::wait() {
  if (status_) return *status_;
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(id_, &status, 0)) != id_) throw_errno("cannot wait for a process");
  return status_.emplace(WIFEXITED(status) ? ExitStatus{WEXITSTATUS(status)}
                                           : ExitStatus{128 + WTERMSIG(status), WTERMSIG(status)});
}

ExitStatus Process::kill() {
  if (!status_) ::kill(own_group_ ? -id_ : id_, SIGKILL);
  return wait();
}

std::optional<std::filesystem::path> find_program(const std::string& word) {
  const std::string folders =
      word.find('/') != std::string::npos ? "." : environment("PATH").value_or("/bin:/usr/bin");
  for (const std::string_view folder : split(folders, ':')) {
    std::filesystem::path file = std::filesystem::path(folder) / word;
    if (access(file.c_str(), X_OK) == 0 && !is_directory(file)) return file;
  }
  return std::nullopt;
}

Captured capture(ProcessOptions options, std::string_view input) {
  const std::array files = {memory_file(input), memory_file(), memory_file()};
  options.streams = {files[0].get(), files[1].get(), files[2].get()};
  const ExitStatus status = Process(options).wait();
  return {status, all_bytes_of(files[STDOUT_FILENO]), all_bytes_of(files[STDERR_FILENO])};
}

}  // namespace tw
