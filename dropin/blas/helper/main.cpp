// tilewright-helper SEGMENT THREADS DEVICE [STORE]: computes the host calls of the program that started it.

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "blas/core/thread_limit.hpp"
#include "blas/helper/server.hpp"
#include "problem/text.hpp"

namespace tw::dropin {
namespace {

/// Sheds what it has inherited, so that the program's pipes close, and signals for its job pass us by.
void leave_the_program() {
  setsid();
  closefrom(0);
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) open("/dev/null", O_RDWR);

  for (int number = 1; number < NSIG; ++number) {
    std::signal(number, SIG_IGN);  // this drops one that is pending
    std::signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  const rlimit no_core{0, 0};  // the program lives through our crash, and should find nothing of it
  setrlimit(RLIMIT_CORE, &no_core);
  unsetenv("TILEWRIGHT_LOG");  // the program writes it
  // PoCL links each kernel with `ld`, which the program has no reason to keep on its PATH.
  const std::optional<std::string> path = environment("PATH");
  setenv("PATH", ((path ? *path + ':' : "") + "/usr/bin:/bin").c_str(), 1);
}

void serve_until_the_program_ends(const SharedMemory& memory, const HelperOptions& options) {
  auto& switchboard = memory.as<Switchboard>();
  if (memory.bytes() != sizeof switchboard || switchboard.version.get() != TILEWRIGHT_VERSION) return;
  limit_cpu_devices(options.threads);
  auto* const server = new Server(switchboard, options);  // its threads use it to the last
  for (Mailbox& mailbox : switchboard.mailboxes)
    std::thread(&Server::serve, server, std::ref(mailbox)).detach();
  for (; memory.is_shared(); ++switchboard.pulses) std::this_thread::sleep_for(kPulse);
}

}  // namespace
}  // namespace tw::dropin

int main(int argc, char** argv) {
  using namespace tw::dropin;
  if (argc != 4 && argc != 5) {
    std::fputs("tilewright-helper is started by Tilewright's libraries, not by hand\n", stderr);
    return 2;
  }
  leave_the_program();
  SharedMemory memory;  // the server's threads use it to the last
  try {
    HelperOptions options{.threads = std::stoi(argv[2]), .device = argv[3]};
    if (argc == 5) options.store = argv[4];
    memory = SharedMemory::attach(std::stoi(argv[1]));
    serve_until_the_program_ends(memory, options);
  } catch (const std::exception&) {  // the program sees that we are gone
  }
  // A linker that the driver has started goes too. No driver is asked to clean up, since it may have hung.
  if (getpgrp() == getpid()) kill(0, SIGKILL);
  _exit(0);
}
