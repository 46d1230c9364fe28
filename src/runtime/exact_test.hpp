#pragma once

#include <chrono>
#include <future>
#include <thread>

#include "device/device.hpp"

namespace tw {

/// Runs kernels on their operation's Example, and compares the result with the known one. Not thread-safe.
///
/// It keeps out of the caller's way. The work goes to a stream of its own, from a thread of its own, so
/// neither a blocked stream nor a graph capture affects it. Its memory is kept, since freeing may wait for
/// the device.
class ExactTest {
 public:
  struct Case {
    Problem problem;
    Index scratch_bytes = 0;
    std::shared_ptr<const Executable> executable;
  };

  /// A test takes milliseconds, so a device that needs longer is wholly taken by other work.
  static constexpr std::chrono::milliseconds kPatience = std::chrono::seconds(20);

  explicit ExactTest(std::shared_ptr<Device> device, std::chrono::milliseconds patience = kPatience);
  ~ExactTest();
  ExactTest(const ExactTest&) = delete;
  ExactTest& operator=(const ExactTest&) = delete;

  /// What is wrong with the first case that fails. Throws TW_OUT_OF_MEMORY where there is no room, and
  /// TW_DEVICE_ERROR where the device does not get to it in time.
  std::optional<std::string> run(std::vector<Case> cases);

 private:
  class Workspace;

  void await_thread();

  std::shared_ptr<Workspace> workspace_;  ///< Shared with the thread, which outlives a call that gives up.
  std::chrono::milliseconds patience_;
  std::future<std::optional<std::string>> verdict_;
  std::thread thread_;
};

}  // namespace tw
