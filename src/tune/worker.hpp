#pragma once

#include <map>
#include <memory>

#include "measure/trial.hpp"
#include "tune/process.hpp"

// Compilers and candidates can hang or crash, and compilers serialise their threads, so both run in workers.
namespace tw {

/// Names a compiler, so that another process can open the same one.
struct Toolchain {
  std::string device;      ///< An OpenCL device's id, or empty for a compiler that needs no device.
  int sm = 0;              ///< For NVRTC.
  std::string amd_target;  ///< For clang.
  int code_object_version = 0;
  std::string options;  ///< Further ones, for OpenCL.

  static Toolchain of(const DeviceEntry& entry);
  std::shared_ptr<const Compiler> open() const;
  auto operator<=>(const Toolchain&) const = default;
};

/// Where candidates run, and on what.
struct Setting {
  std::string device;
  std::string store;
  Problem problem;

  bool operator==(const Setting&) const = default;
};

/// A candidate for a worker to run.
struct SentCandidate {
  std::string candidate;
  bool untuned = false;                    ///< Its children ignore the store too.
  std::map<std::string, Binary> binaries;  ///< By `binary_key`.
};

struct RaceTimes {
  std::vector<double> us;  ///< One for each candidate.
  std::optional<double> vendor_us;
};

/// A worker process, started when first needed and again after any trouble, since a device's error can
/// outlast the kernel that caused it. Calls throw Mishap or Abandoned. Not thread-safe.
class Worker {
 public:
  Binary compile(const Toolchain& toolchain, const KernelSource& source, const Patience& patience);

  /// Opens the device and makes the operands, unless that is done. It must precede each call below.
  void prepare(const Setting& setting, const Patience& patience);
  RaceTimes time(const std::vector<SentCandidate>& sent, bool with_vendor, Effort effort,
                 const Patience& patience);
  /// A wrong result is a Mishap too.
  void check(const SentCandidate& one, const Patience& patience);

 private:
  /// The protocol is in `worker.cpp`.
  template <class Message>
  Message ask(const Message& request, const Patience& patience);

  std::optional<WorkerProcess> process_;
  std::optional<Setting> prepared_;
};

/// The body of `tilewright worker`.
[[noreturn]] void serve_as_worker();

}  // namespace tw
