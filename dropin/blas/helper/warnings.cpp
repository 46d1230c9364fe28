#include "blas/helper/warnings.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>

namespace tw::dropin {

Warnings::Warnings() {
  const int file = memfd_create("stderr", 0);
  dup2(file, STDERR_FILENO);
  close(file);
}

std::optional<std::string> Warnings::take() {
  const std::lock_guard lock(mutex_);
  std::array<char, 512> part{};
  for (ssize_t bytes = 0; (bytes = pread(STDERR_FILENO, part.data(), part.size(), read_bytes_)) > 0;) {
    unread_.append(part.data(), bytes);
    read_bytes_ += bytes;
  }
  for (std::size_t end = 0; (end = unread_.find('\n')) != std::string::npos;) {
    std::string line = unread_.substr(0, end);
    unread_.erase(0, end + 1);
    if (line.starts_with("tilewright: ")) return line;
  }
  return std::nullopt;
}

}  // namespace tw::dropin
