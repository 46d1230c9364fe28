#include "tune/process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "problem/error.hpp"
#include "store/records.hpp"

namespace tw {
namespace {

constexpr int kWorkerSocket = STDIN_FILENO;
constexpr int kPollMilliseconds = 50;

/// Moves a whole buffer, calling `idle` while the socket is not ready. False if the other side is gone.
bool transfer(int socket, short direction, char* data, std::size_t bytes, const std::function<void()>& idle) {
  while (bytes > 0) {
    pollfd wanted{socket, direction};
    if (poll(&wanted, 1, idle ? kPollMilliseconds : -1) <= 0) {
      if (idle) idle();
      continue;
    }
    const ssize_t moved = direction == POLLIN ? recv(socket, data, bytes, MSG_DONTWAIT)
                                              : send(socket, data, bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (moved < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (moved <= 0) return false;
    data += moved;
    bytes -= moved;
  }
  return true;
}

bool send_message(int socket, std::string message, const std::function<void()>& idle = {}) {
  std::size_t bytes = message.size();
  return transfer(socket, POLLOUT, reinterpret_cast<char*>(&bytes), sizeof bytes, idle) &&
         transfer(socket, POLLOUT, message.data(), bytes, idle);
}

std::optional<std::string> receive_message(int socket, const std::function<void()>& idle = {}) {
  std::size_t bytes = 0;
  if (!transfer(socket, POLLIN, reinterpret_cast<char*>(&bytes), sizeof bytes, idle)) return std::nullopt;
  std::string message(bytes, '\0');
  if (!transfer(socket, POLLIN, message.data(), bytes, idle)) return std::nullopt;
  return message;
}

}  // namespace

WorkerProcess::WorkerProcess() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail(TW_INTERNAL_ERROR, "cannot start a worker: {}", std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], kWorkerSocket);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);  // reports stay clean
  // In a group of its own, Ctrl-C passes it by, and killing it takes a compiler's children too.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::string name = "tilewright";
  std::string command = "worker";
  const std::array<char*, 3> argv = {name.data(), command.data(), nullptr};
  const int failure = posix_spawn(&pid_, "/proc/self/exe", &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (failure != 0) {
    close(socket_);
    fail(TW_INTERNAL_ERROR, "cannot start a worker: {}", std::strerror(failure));
  }
}

WorkerProcess::~WorkerProcess() {
  if (pid_ != 0) kill_and_reap();
  close(socket_);
}

int WorkerProcess::kill_and_reap() {
  const pid_t pid = std::exchange(pid_, 0);
  kill(-pid, SIGKILL);
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

std::string WorkerProcess::ask(const std::string& request, const Patience& patience) {
  // Counting polls, not reading a clock, keeps a suspended job from looking like a hang.
  double waited_s = 0;
  const auto idle = [&] {
    if (patience.give_up()) throw Abandoned();
    waited_s += kPollMilliseconds * 1e-3;
    if (waited_s > patience.limit_s)
      throw Mishap(outcome::kHung, fmt::format("no answer in {:.3g} s", patience.limit_s));
  };
  if (send_message(socket_, request, idle)) {
    if (std::optional<std::string> reply = receive_message(socket_, idle)) return std::move(*reply);
  }
  const int status = kill_and_reap();
  if (WIFEXITED(status))
    throw Mishap(outcome::kCrashed, fmt::format("the worker ended with status {}", WEXITSTATUS(status)));
  const int signal = WTERMSIG(status);
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP) throw Abandoned();
  throw Mishap(outcome::kCrashed, strsignal(signal));
}

void answer_requests(const std::function<std::string(const std::string&)>& answer) {
  int type = 0;
  socklen_t size = sizeof type;
  require(getsockopt(kWorkerSocket, SOL_SOCKET, SO_TYPE, &type, &size) == 0, "only the tuner starts workers");
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  std::thread([] {  // a hung kernel must not outlive a killed tuner
    pollfd hang_up{kWorkerSocket, POLLRDHUP};
    while (poll(&hang_up, 1, -1) <= 0) continue;
    _exit(0);
  })
      .detach();
  while (const std::optional<std::string> request = receive_message(kWorkerSocket)) {
    if (!send_message(kWorkerSocket, answer(*request))) break;
  }
  _exit(0);
}

}  // namespace tw
