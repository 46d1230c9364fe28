#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "tune/worker.hpp"

namespace tw {

/// A kernel on its way to a binary. Dropping the last owner of an unfinished one cancels it.
struct Build {
  std::string key;  ///< `binary_key`
  Toolchain toolchain;
  KernelSource source;
  int attempts = 0;

  std::atomic<bool> done = false;  ///< The members below are set by then, and stay.
  Binary binary;
  std::optional<std::string> error;
};
using Builds = std::vector<std::shared_ptr<const Build>>;

bool are_done(const Builds& builds);

/// Compiles on every core that this process may use, each kernel once. Thread-safe.
class CompilePool {
 public:
  CompilePool();
  ~CompilePool();

  Index cores() const { return cores_; }
  /// How long a kernel has been taking on one core.
  double typical_seconds();

  /// Starts the build, unless it is known or `stored` has its binary.
  std::shared_ptr<const Build> request(const Toolchain& toolchain, const std::string& key,
                                       const KernelSource& source,
                                       const std::function<std::optional<Binary>()>& stored);
  /// Blocks until `is_enough`, which is asked after each build and several times a second.
  void wait_until(const std::function<bool()>& is_enough);

  /// Keeps the cores free while it lives, for timing on a CPU. One exists at a time.
  class Pause {
   public:
    /// Waits for the builds under way. Throws Abandoned on `give_up`.
    Pause(CompilePool& pool, const std::function<bool()>& give_up);
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    CompilePool& pool_;
  };

 private:
  void work();
  void compile_one(Worker& worker, std::unique_lock<std::mutex>& lock);
  void remember(std::shared_ptr<Build> build);

  const Index cores_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, std::weak_ptr<Build>> builds_;
  std::deque<std::weak_ptr<Build>> queue_;
  std::deque<std::shared_ptr<Build>> finished_;  ///< The latest, since problems share many kernels.
  Index finished_bytes_ = 0;
  Index running_ = 0;
  double typical_seconds_ = 1;
  bool paused_ = false;
  std::atomic<bool> closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace tw
