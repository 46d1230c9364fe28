#pragma once

#include <sys/shm.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace tw::dropin {

/// Names the tally to the drop-ins in a program and its children.
constexpr const char* kTallyVariable = "TILEWRIGHT_TALLY";

/// How a Tally's memory starts. Fronts use this much of it, so it needs only libc.
struct TallyHead {
  static constexpr std::uint64_t kMagic = 0x32'796c'6c61'7477;  // "wtally2"

  std::uint64_t magic;
  std::uint64_t bytes;
  std::atomic<bool> joined;

  /// Attaches the System V segment with this id, and marks it as joined. Null where that is no tally.
  static TallyHead* join(const char* id) {
    if (id == nullptr || *id < '0' || *id > '9') return nullptr;
    void* const memory = shmat(static_cast<int>(std::strtol(id, nullptr, 10)), nullptr, 0);
    if (reinterpret_cast<std::intptr_t>(memory) == -1) return nullptr;
    auto* const head = static_cast<TallyHead*>(memory);
    if (head->magic != kMagic) {
      shmdt(memory);
      return nullptr;
    }
    head->joined = true;
    return head;
  }
};

}  // namespace tw::dropin
