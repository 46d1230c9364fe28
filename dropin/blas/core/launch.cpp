// A process that has called `exec` always reports to its parent, so the helper is started by a launcher that
// never does: a clone without an exit signal, which `wait` ignores. When the launcher ends, init adopts the
// helper. Both clones borrow our memory, as `posix_spawn` does, so a large program pays nothing for them.

#include "blas/core/launch.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "problem/error.hpp"

// glibc's `clone`, under the name that sanitizers leave alone: they take every clone for a fork.
extern "C" int clone_directly(int (*function)(void*), void* stack, int flags, void* argument,
                              ...) __asm__("__clone");

namespace tw::dropin {
namespace {

constexpr int kMostStartMilliseconds = 10'000;

struct Launch {
  struct alignas(16) Stack {
    std::array<std::byte, 32 * kKiB> bytes;
  };

  char* const* arguments;
  char* const* variables;
  int segment;
  bool launcher_stays;
  volatile pid_t helper = 0;
  volatile int error = 0;
  Stack launcher_stack;
  Stack helper_stack;
};

// The next two functions run in other processes on our memory, so they make only system calls.

__attribute__((no_sanitize("address", "thread"))) int become_helper(void* data) {
  auto& launch = *static_cast<Launch*>(data);
  syscall(SYS_execve, launch.arguments[0], launch.arguments, launch.variables);
  launch.error = errno;
  return 1;
}

__attribute__((no_sanitize("address", "thread"))) int be_launcher(void* data) {
  auto& launch = *static_cast<Launch*>(data);
  const pid_t helper =
      clone_directly(become_helper, &launch.helper_stack + 1, CLONE_VM | CLONE_VFORK | SIGCHLD, data);
  if (helper < 0) {
    launch.error = errno;
    return 1;
  }
  launch.helper = helper;
  if (launch.launcher_stays) {
    syscall(SYS_close_range, 0, ~0U, 0);
    syscall(SYS_wait4, helper, nullptr, 0, nullptr);
    return 0;
  }
  const timespec millisecond{0, 1'000'000};
  for (int waited = 0; waited < kMostStartMilliseconds; ++waited) {
    shmid_ds status;
    if (syscall(SYS_shmctl, launch.segment, IPC_STAT, &status) == 0 && status.shm_nattch > 1) return 0;
    if (syscall(SYS_wait4, helper, nullptr, WNOHANG, nullptr) != 0) return 1;
    syscall(SYS_nanosleep, &millisecond, nullptr);
  }
  syscall(SYS_kill, helper, SIGKILL);
  return 1;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

std::vector<std::string> variables_without_preloads() {
  std::vector<std::string> variables;
  for (char* const* variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) variables.emplace_back(*variable);
  }
  return variables;
}

/// None of the program's handlers may run in a clone.
pid_t start_launcher(Launch& launch) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t launcher = clone_directly(be_launcher, &launch.launcher_stack + 1,
                                        CLONE_VM | (launch.launcher_stays ? 0 : CLONE_VFORK), &launch);
  if (launcher < 0) launch.error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return launcher;
}

void launch_and_leave(Launch& launch) {
  int adopts_orphans = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
  if (adopts_orphans != 0) prctl(PR_SET_CHILD_SUBREAPER, 0);
  if (const pid_t launcher = start_launcher(launch); launcher > 0) {
    while (waitpid(launcher, nullptr, __WCLONE) < 0 && errno == EINTR) {
    }
  }
  if (adopts_orphans != 0) prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/// A container's first process is init, and would adopt the helper. There the launcher stays as its parent.
void launch_and_stay(Launch& launch, const SharedMemory& memory) {
  const pid_t launcher = start_launcher(launch);
  for (int waited = 0; launcher > 0 && waited < kMostStartMilliseconds; ++waited) {
    if ((launch.helper != 0 && memory.is_shared()) || waitpid(launcher, nullptr, __WCLONE | WNOHANG) != 0)
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

pid_t launch_unseen(const std::vector<std::string>& command, const SharedMemory& memory) {
  const std::vector<std::string> variables = variables_without_preloads();
  const std::vector<char*> argument_pointers = pointers_to(command);
  const std::vector<char*> variable_pointers = pointers_to(variables);
  // A launcher that stays keeps its stack.
  const std::shared_ptr<Launch> launch(
      new Launch{argument_pointers.data(), variable_pointers.data(), memory.id(), getpid() == 1},
      [](const Launch* done) {
        if (!done->launcher_stays) delete done;
      });
  launch->launcher_stays ? launch_and_stay(*launch, memory) : launch_and_leave(*launch);
  if (!memory.is_shared()) {
    fail(TW_DEVICE_ERROR, "cannot start {}: {}", command.front(),
         launch->error != 0 ? std::strerror(launch->error) : "it ended, or hung, at once");
  }
  return launch->helper;
}

}  // namespace tw::dropin
