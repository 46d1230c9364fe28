#include "runtime/exact_test.hpp"

#include <pthread.h>

#include <cfenv>
#include <csignal>
#include <utility>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "runtime/example_memory.hpp"

namespace tw {
namespace {

/// A thread that starts in this scope gets none of the program's signals.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t before_{};
};

}  // namespace

class ExactTest::Workspace {
 public:
  explicit Workspace(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  std::optional<std::string> first_fault(const std::vector<Case>& cases) {
    const std::unique_ptr<Stream> stream = device_->create_stream();
    for (const Case& one : cases) {
      if (const std::optional<std::string> fault = fault_of(one, *stream))
        return fmt::format("in an exact test of {}, {}", describe(one.problem), *fault);
    }
    return std::nullopt;
  }

 private:
  std::optional<std::string> fault_of(const Case& one, Stream& stream) {
    ExampleMemory memory(one.problem, device_->info().can(Capability::pointers));
    std::optional<std::string> fault = fault_on(memory, one, stream);
    if (!fault && memory.turn_to_twin()) fault = fault_on(memory, one, stream);
    return fault;
  }

  std::optional<std::string> fault_on(ExampleMemory& memory, const Case& one, Stream& stream) {
    void* const base = block_of(memory.bytes() + one.scratch_bytes);
    stream.upload({base}, memory.fill(base).data(), memory.bytes());
    Arguments arguments = memory.arguments(base);
    if (one.scratch_bytes > 0) {
      arguments[Slot::scratch] = {base, memory.bytes()};
      stream.fill(arguments[Slot::scratch], 0xff, one.scratch_bytes);
    }
    one.executable->run(arguments, {.stream = stream.native(), .workspace_bytes = one.scratch_bytes});
    std::vector<std::byte> result(memory.bytes());
    stream.download(result.data(), {base}, memory.bytes());
    return memory.fault_in(std::move(result));
  }

  /// Each block is at least twice the last, so all of them together stay under twice the largest.
  void* block_of(Index bytes) {
    if (bytes > largest_) {
      const Index size = std::max(bytes + bytes / 8, 2 * largest_);
      blocks_.push_back(device_->allocate(size));
      largest_ = size;
    }
    return blocks_.back().get();
  }

  std::shared_ptr<Device> device_;
  std::vector<Buffer> blocks_;
  Index largest_ = 0;
};

ExactTest::ExactTest(std::shared_ptr<Device> device, std::chrono::milliseconds patience)
    : workspace_(std::make_shared<Workspace>(std::move(device))), patience_(patience) {}

ExactTest::~ExactTest() {
  if (thread_.joinable()) thread_.detach();
}

void ExactTest::await_thread() {
  if (verdict_.wait_for(patience_) == std::future_status::ready) return thread_.join();
  fail(TW_DEVICE_ERROR,
       "a new kernel must pass a short test, but the device has not run it in {} s. Nothing was enqueued: "
       "call "
       "again when the device is free, or tune beforehand",
       std::chrono::duration<double>(patience_).count());
}

std::optional<std::string> ExactTest::run(std::vector<Case> cases) {
  if (thread_.joinable()) await_thread();  // an earlier call gave up on it, but it still has the memory
  std::packaged_task<std::optional<std::string>(const std::shared_ptr<Workspace>&, std::vector<Case>&&)> task(
      [](const std::shared_ptr<Workspace>& workspace, std::vector<Case>&& given) {
        std::fesetenv(FE_DFL_ENV);
        return workspace->first_fault(std::exchange(given, {}));  // the cases must end before the device
      });
  verdict_ = task.get_future();
  {
    const SignalsBlocked blocked;
    thread_ = std::thread(std::move(task), workspace_, std::move(cases));
  }
  await_thread();
  return verdict_.get();
}

}  // namespace tw
