#include "tune/compile_pool.hpp"

#include <sched.h>

#include <algorithm>

#include "tune/budget.hpp"

namespace tw {
namespace {

constexpr double kCompileLimitSeconds = 300;
constexpr Index kMostCachedBytes = 512 * kMiB;
constexpr std::chrono::milliseconds kRecheckInterval(50);

Index usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

bool are_done(const Builds& builds) {
  return std::ranges::all_of(builds, [](const auto& build) { return build->done.load(); });
}

CompilePool::CompilePool() : cores_(usable_cores()) {}

CompilePool::~CompilePool() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

double CompilePool::typical_seconds() {
  const std::lock_guard lock(mutex_);
  return typical_seconds_;
}

std::shared_ptr<const Build> CompilePool::request(const Toolchain& toolchain, const std::string& key,
                                                  const KernelSource& source,
                                                  const std::function<std::optional<Binary>()>& stored) {
  const std::lock_guard lock(mutex_);
  if (std::shared_ptr<Build> known = builds_[key].lock()) return known;
  auto build = std::make_shared<Build>();
  build->key = key;
  build->toolchain = toolchain;
  build->source = source;
  builds_[key] = build;
  if (std::optional<Binary> binary = stored()) {
    build->binary = std::move(*binary);
    remember(build);
    return build;
  }
  queue_.push_back(build);
  if (std::ssize(threads_) < std::min(cores_, running_ + std::ssize(queue_)))
    threads_.emplace_back([this] { work(); });
  changed_.notify_all();
  return build;
}

void CompilePool::remember(std::shared_ptr<Build> build) {
  build->done = true;
  finished_bytes_ += std::ssize(build->binary);
  finished_.push_back(std::move(build));
  for (; finished_bytes_ > kMostCachedBytes; finished_.pop_front())
    finished_bytes_ -= std::ssize(finished_.front()->binary);
}

void CompilePool::wait_until(const std::function<bool()>& is_enough) {
  std::unique_lock lock(mutex_);
  while (!is_enough()) changed_.wait_for(lock, kRecheckInterval);
}

void CompilePool::work() {
  Worker worker;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || (!paused_ && !queue_.empty()); });
    if (closing_) return;
    compile_one(worker, lock);
    changed_.notify_all();
  }
}

void CompilePool::compile_one(Worker& worker, std::unique_lock<std::mutex>& lock) {
  std::shared_ptr<Build> build = queue_.front().lock();
  queue_.pop_front();
  if (!build) return;
  ++running_;
  lock.unlock();

  const double start_s = clock_seconds();
  const auto is_unwanted = [&] { return closing_ || build.use_count() == 1; };
  bool abandoned = false;
  try {
    build->binary = worker.compile(build->toolchain, build->source, {kCompileLimitSeconds, is_unwanted});
  } catch (const Abandoned&) {
    abandoned = true;
  } catch (const std::exception& error) {
    build->error = error.what();
  }

  lock.lock();
  --running_;
  if (abandoned && is_unwanted()) return;
  if (abandoned) {  // wanted again since, or killed from outside
    constexpr int kMostAttempts = 3;
    if (++build->attempts < kMostAttempts) return queue_.push_front(build);
    build->error = "the compiler was killed, perhaps for want of memory";
  }
  constexpr double kNewestWeight = 0.125;
  typical_seconds_ += kNewestWeight * (clock_seconds() - start_s - typical_seconds_);
  remember(std::move(build));
}

CompilePool::Pause::Pause(CompilePool& pool, const std::function<bool()>& give_up) : pool_(pool) {
  // Waiting for an empty queue, too, keeps one CPU device from starving the others of kernels.
  pool.wait_until([&] {
    if (give_up()) throw Abandoned();
    if (pool.paused_ || pool.running_ > 0 || !pool.queue_.empty()) return false;
    pool.paused_ = true;
    return true;
  });
}

CompilePool::Pause::~Pause() {
  const std::lock_guard lock(pool_.mutex_);
  pool_.paused_ = false;
  pool_.changed_.notify_all();
}

}  // namespace tw
