#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/info.hpp"
#include "device/launch.hpp"

// The interface that both back ends implement. Everything is thread-safe, and failures throw Error.
namespace tw {

class Compiler {
 public:
  virtual ~Compiler() = default;
  /// All that decides a binary besides its source: the target, the options, compiler and driver versions.
  virtual std::string identity() const = 0;
  virtual Binary compile(const KernelSource& source) const = 0;
};

/// The key of a compiled kernel in a store.
inline std::string binary_key(const std::string& compiler_identity, const KernelSource& source) {
  return digest(compiler_identity + '\n' + source.entry + '\n' + source.text());
}
inline std::string binary_key(const Compiler& compiler, const KernelSource& source) {
  return binary_key(compiler.identity(), source);
}

/// A kernel loaded into a context.
class Kernel {
 public:
  virtual ~Kernel() = default;
};

/// A Schedule with its kernels loaded.
class Executable {
 public:
  virtual ~Executable() = default;
  /// Enqueues the launches in order, with stream-ordered scratch unless `arguments` brings its own.
  /// TW_OUT_OF_MEMORY is thrown only before anything is enqueued.
  virtual void run(const Arguments& arguments, const Submission& submission) const = 0;
};

/// Device memory, freed with its last owner. The pointer is an Address's `base`.
using Buffer = std::shared_ptr<void>;

/// Recorded work that can be run again and again.
class Replay {
 public:
  virtual ~Replay() = default;
  /// Runs the work once, waits, and returns how long it took in microseconds.
  virtual double time() = 0;
};

/// An in-order stream or queue of our own. Copies wait for earlier work, and for their own end.
class Stream {
 public:
  virtual ~Stream() = default;
  /// For Submission::stream.
  virtual void* native() const = 0;
  virtual void upload(Address to, const void* from, Index bytes) = 0;
  virtual void download(void* to, Address from, Index bytes) = 0;
  /// These two only enqueue.
  virtual void copy(Address to, Address from, Index bytes) = 0;
  virtual void fill(Address to, std::uint8_t byte, Index bytes) = 0;
  virtual void finish() = 0;
  /// Waits for what `enqueue` submits here, and returns its time in microseconds. Earlier work is not
  /// counted.
  virtual double time(const std::function<void()>& enqueue) = 0;
  /// Records what `enqueue` submits here. CUDA captures it as a graph; OpenCL calls it on every replay.
  virtual std::unique_ptr<Replay> record(std::function<void()> enqueue) = 0;
};

/// One device in one context. It must outlive all that it makes.
class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;
  /// The CUcontext or cl_context.
  virtual void* native_context() const = 0;
  virtual const Compiler& compiler() const = 0;

  /// Never waits for work on the device, and is safe during graph capture.
  virtual std::shared_ptr<Kernel> load(const KernelSource& source, const Binary& binary) = 0;
  /// `kernels` has one entry for each launch.
  virtual std::unique_ptr<Executable> link(Schedule schedule,
                                           std::vector<std::shared_ptr<Kernel>> kernels) = 0;

  /// Throws TW_OUT_OF_MEMORY where there is no room.
  virtual Buffer allocate(Index bytes) = 0;
  /// While the result lives, this host memory copies to and from the device at full speed.
  virtual std::shared_ptr<void> pin(void* /*memory*/, Index /*bytes*/) { return nullptr; }
  /// The size of the caller's buffer, where the API tells. Throws TW_INVALID_ARGUMENT for a foreign one.
  virtual std::optional<Index> size_of_buffer(void* base) const = 0;
  virtual std::unique_ptr<Stream> create_stream() = 0;
};

struct DeviceEntry {
  std::string id;  ///< `cuda:0`, `opencl:1`
  DeviceInfo info;
};

/// CUDA devices, then OpenCL ones. A back end without a driver lists nothing.
std::vector<DeviceEntry> list_devices();

/// Opens a device by id, in a context of our own (CUDA: the primary one). An empty id means
/// TILEWRIGHT_DEVICE, else a CUDA GPU, else an OpenCL GPU, else any OpenCL device.
std::shared_ptr<Device> open_device(const std::string& id = "");
/// The device that `open_device` would open, without making a context on it.
DeviceEntry resolve_device(const std::string& id);

}  // namespace tw
