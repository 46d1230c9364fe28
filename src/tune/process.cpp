#include "tune/process.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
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

std::array<Descriptor, 2> connected_sockets() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail(TW_INTERNAL_ERROR, "cannot start a worker: {}", std::strerror(errno));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

WorkerProcess::WorkerProcess() : WorkerProcess(connected_sockets()) {}

// What a worker prints goes to standard error, so that reports stay clean.
WorkerProcess::WorkerProcess(std::array<Descriptor, 2> sockets)
    : socket_(std::move(sockets[0])),
      process_({.command = {"tilewright", "worker"},
                .streams = {sockets[1].get(), STDERR_FILENO, STDERR_FILENO},
                .own_group = true,
                .file = "/proc/self/exe"}) {}

std::string WorkerProcess::ask(const std::string& request, const Patience& patience) {
  // Counting polls, not reading a clock, keeps a suspended job from looking like a hang.
  double waited_s = 0;
  const auto idle = [&] {
    if (patience.give_up()) throw Abandoned();
    waited_s += kPollMilliseconds * 1e-3;
    if (waited_s > patience.limit_s)
      throw Mishap(outcome::kHung, fmt::format("no answer in {:.3g} s", patience.limit_s));
  };
  if (send_message(socket_.get(), request, idle)) {
    if (std::optional<std::string> reply = receive_message(socket_.get(), idle)) return std::move(*reply);
  }
  const ExitStatus status = process_.kill();
  const int signal = status.signal;
  if (signal == 0) throw Mishap(outcome::kCrashed, "the worker " + status.text());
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
