#pragma once

#include <tilewright/tilewright.h>

#include <algorithm>
#include <complex>
#include <string>

#include "common/shared_memory.hpp"
#include "device/info.hpp"
#include "problem/problem.hpp"

// What a program and its helper share. The helper is a remote device: it moves bytes between shared memory
// and numbered buffers, and runs any Problem on those. It never sees the program's own memory, so whatever
// becomes of it, the program still has its data.
namespace tw::dropin {

constexpr int kMostLanes = 16;
/// How often each side looks whether the other is still there.
constexpr std::chrono::milliseconds kPulse{20};

/// A string in shared memory, cut to fit.
class SharedText {
 public:
  void set(std::string_view text) { length_ = text.copy(characters_.data(), characters_.size()); }
  std::string get() const { return {characters_.data(), std::min(length_, characters_.size())}; }

 private:
  std::array<char, 504> characters_;
  std::size_t length_;
};

/// Device memory. The helper allocates it when a command first names it.
struct RemoteBuffer {
  Index id = 0;  ///< 0 is no buffer.
  Index bytes = 0;
};

/// A Problem with its operands on the device.
struct RemoteCall {
  Problem problem;
  std::array<RemoteBuffer, kSlotCount> slots{};
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;

  RemoteBuffer& operator[](Slot slot) { return slots[static_cast<std::size_t>(slot)]; }
};

struct Command {
  enum class Kind : std::uint8_t { open_device, upload, download, run, release };

  Kind kind = Kind::open_device;
  RemoteBuffer buffer;
  Index buffer_offset = 0;
  Index staging_offset = 0;
  Index bytes = 0;
  RemoteCall call;
};

/// One lane's commands, which one thread of the helper carries out in order, on a stream of its own.
struct Mailbox {
  /// Both count batches. The helper owns the other fields while they differ, and the program while they
  /// agree.
  Futex posted;
  Futex answered;

  int staging;  ///< The id of the SharedMemory that uploads and downloads go through.
  std::size_t count;
  std::array<Command, 64> commands;

  tw_status status;
  SharedText error;
  SharedText kernel;  ///< Of the batch's first `run`.
  SharedText reason;
  bool compiled;
  /// Lines for the program's standard error. Further ones wait for the next batch.
  std::size_t warning_count;
  std::array<SharedText, 4> warnings;
};

/// As much of a DeviceInfo as it takes to name the device's kind, and to cut a call into tiles.
struct SharedDeviceInfo {
  Backend backend;
  bool is_cpu;
  SharedText name;
  int compute_units;
  Index memory_bytes;
  Index max_allocation_bytes;
};

struct Switchboard {
  SharedText version;  ///< The program's, since the helper's file may have been upgraded under it.
  std::atomic<std::uint32_t> pulses;
  SharedDeviceInfo device;
  std::array<Mailbox, kMostLanes> mailboxes;
};

}  // namespace tw::dropin
