#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "common/shared_memory.hpp"

namespace tw::dropin {

/// Starts a program that is to attach `memory`, and returns its process id once it has. It is no child that
/// `wait` could see, sends no SIGCHLD, runs no `pthread_atfork` handler and gets no LD_PRELOAD. It starts
/// with every signal blocked, and with copies of our descriptors, which it must close. Throws
/// TW_DEVICE_ERROR.
pid_t launch_unseen(const std::vector<std::string>& command, const SharedMemory& memory);

}  // namespace tw::dropin
