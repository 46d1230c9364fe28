#pragma once

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <functional>
#include <mutex>
#include <thread>

namespace tw::profile {

/// Repeats a task on a thread of its own, from now until it is destroyed.
class Periodic {
 public:
  Periodic(std::chrono::milliseconds period, std::function<void()> task) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);  // the thread inherits this: signals are the program's
    thread_ = std::thread([this, period, task = std::move(task)] {
      do {
        task();
      } while (!stops_within(period));
    });
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  ~Periodic() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

  Periodic(const Periodic&) = delete;
  Periodic& operator=(const Periodic&) = delete;

 private:
  bool stops_within(std::chrono::milliseconds period) {
    std::unique_lock lock(mutex_);
    return wake_.wait_for(lock, period, [this] { return stopping_; });
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tw::profile
