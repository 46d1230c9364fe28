#include "device/opencl/queue.hpp"

#include <chrono>

namespace tw::opencl {
namespace {

/// OpenCL 1.2 cannot record commands.
class RepeatedCall final : public Replay {
 public:
  RepeatedCall(Stream& stream, std::function<void()> enqueue)
      : stream_(stream), enqueue_(std::move(enqueue)) {}

  double time() override { return stream_.time(enqueue_); }

 private:
  Stream& stream_;
  std::function<void()> enqueue_;
};

class Queue final : public Stream {
 public:
  explicit Queue(Context context)
      : queue_(create("creating a queue", clCreateCommandQueue, context.context, context.device, 0)) {}
  ~Queue() override { clFinish(queue_.get()); }

  void* native() const override { return queue_.get(); }

  void upload(Address to, const void* from, Index bytes) override {
    if (bytes == 0) return;
    check(
        clEnqueueWriteBuffer(queue_.get(), memory(to), CL_TRUE, to.offset, bytes, from, 0, nullptr, nullptr),
        "writing a buffer");
  }

  void download(void* to, Address from, Index bytes) override {
    if (bytes == 0) return;
    check(
        clEnqueueReadBuffer(queue_.get(), memory(from), CL_TRUE, from.offset, bytes, to, 0, nullptr, nullptr),
        "reading a buffer");
  }

  void copy(Address to, Address from, Index bytes) override {
    if (bytes == 0) return;
    check(clEnqueueCopyBuffer(queue_.get(), memory(from), memory(to), from.offset, to.offset, bytes, 0,
                              nullptr, nullptr),
          "copying a buffer");
  }

  void fill(Address to, std::uint8_t byte, Index bytes) override {
    if (bytes == 0) return;
    std::array<std::uint8_t, kMaxAlignment> pattern{};  // drivers write one pattern at a time
    pattern.fill(byte);
    check(clEnqueueFillBuffer(queue_.get(), memory(to), pattern.data(), alignment_of(to.offset | bytes),
                              to.offset, bytes, 0, nullptr, nullptr),
          "filling a buffer");
  }

  void finish() override { check(clFinish(queue_.get()), "waiting for a queue"); }

  /// The time is the host's, and includes enqueuing.
  double time(const std::function<void()>& enqueue) override {
    finish();
    const auto start = std::chrono::steady_clock::now();
    enqueue();
    finish();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }

  std::unique_ptr<Replay> record(std::function<void()> enqueue) override {
    return std::make_unique<RepeatedCall>(*this, std::move(enqueue));
  }

 private:
  static cl_mem memory(const Address& address) { return static_cast<cl_mem>(address.base); }

  Owned<cl_command_queue> queue_;
};

}  // namespace

std::unique_ptr<Stream> make_queue(Context context) { return std::make_unique<Queue>(context); }

}  // namespace tw::opencl
