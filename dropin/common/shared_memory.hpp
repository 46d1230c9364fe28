#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "problem/arithmetic.hpp"

namespace tw::dropin {

/// A System V segment. Unlike a file's mapping it takes no descriptor, and neither `ulimit -f` nor the size
/// of /dev/shm limits it. It starts as zeros, stays out of forks, and goes with the last process that has it.
class SharedMemory {
 public:
  static constexpr int kNone = -1;

  SharedMemory() = default;
  /// These two throw an Error.
  static SharedMemory create(Index bytes);
  static SharedMemory attach(int id);

  int id() const { return id_; }
  Index bytes() const { return bytes_; }
  std::byte* data() const { return data_.get(); }
  template <class Layout>
  Layout& as() const {
    return *reinterpret_cast<Layout*>(data());
  }

  /// Whether another process has it too. One that has ended, or has called `exec`, does not.
  bool is_shared() const;

 private:
  int id_ = kNone;
  Index bytes_ = 0;
  std::shared_ptr<std::byte> data_;
};

/// A number in shared memory that processes can wait on.
class Futex {
 public:
  std::uint32_t value() const { return value_; }
  void set(std::uint32_t value);
  /// It may return early.
  void wait_while(std::uint32_t value, std::chrono::milliseconds limit) const;

 private:
  std::atomic<std::uint32_t> value_;
};

}  // namespace tw::dropin
