#pragma once

#include <future>
#include <limits>

#include "problem/error.hpp"
#include "runtime/example_memory.hpp"
#include "runtime/handle.hpp"

namespace tw::test {

/// A real device with a fault of the test's choosing.
class AlteredDevice final : public Device, Compiler {
 public:
  explicit AlteredDevice(std::shared_ptr<Device> real) : real_(std::move(real)) {}

  /// The compiler gets these constants wrong, in the kernels that have them and whose entry point matches.
  std::map<std::string, std::string> wrong_constants;
  std::string broken_entry;  ///< A part of its name.
  Index largest_allocation = std::numeric_limits<Index>::max();
  /// While it is pending, no new stream gets going.
  std::shared_future<void> availability;
  std::atomic<int> streams = 0;

  const DeviceInfo& info() const override { return real_->info(); }
  void* native_context() const override { return real_->native_context(); }
  const Compiler& compiler() const override { return *this; }
  std::shared_ptr<Kernel> load(const KernelSource& source, const Binary& binary) override {
    return real_->load(source, binary);
  }
  std::unique_ptr<Executable> link(Schedule schedule, std::vector<std::shared_ptr<Kernel>> kernels) override {
    return real_->link(std::move(schedule), std::move(kernels));
  }
  Buffer allocate(Index bytes) override {
    if (bytes > largest_allocation) fail(TW_OUT_OF_MEMORY, "the device is full");
    return real_->allocate(bytes);
  }
  std::optional<Index> size_of_buffer(void* base) const override { return real_->size_of_buffer(base); }
  std::unique_ptr<Stream> create_stream() override {
    if (availability.valid()) availability.wait();
    ++streams;
    return real_->create_stream();
  }

 private:
  std::string identity() const override {
    return real_->compiler().identity() + (wrong_constants.empty() ? "" : "; broken");
  }

  Binary compile(const KernelSource& source) const override {
    KernelSource changed = source;
    for (const auto& [constant, value] : wrong_constants) {
      if (source.constants.contains(constant) && source.entry.find(broken_entry) != std::string::npos)
        changed.define(constant, value);
    }
    return real_->compiler().compile(changed);
  }

  std::shared_ptr<Device> real_;
};

/// A problem's Example on a device, for a call that the test makes.
class ExampleCall {
 public:
  ExampleCall(Device& device, const Problem& problem)
      : memory_(problem, device.info().can(Capability::pointers)),
        buffer_(device.allocate(memory_.bytes())),
        stream_(device.create_stream()) {
    stream_->upload({buffer_.get()}, memory_.fill(buffer_.get()).data(), memory_.bytes());
  }

  Arguments arguments() const { return memory_.arguments(buffer_.get()); }
  Submission submission() const { return {stream_->native()}; }

  /// After the call.
  std::optional<std::string> fault() {
    std::vector<std::byte> result(memory_.bytes());
    stream_->download(result.data(), {buffer_.get()}, memory_.bytes());
    return memory_.fault_in(std::move(result));
  }

 private:
  ExampleMemory memory_;
  Buffer buffer_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace tw::test
