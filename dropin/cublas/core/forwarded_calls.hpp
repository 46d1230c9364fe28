#pragma once

#include <array>
#include <atomic>

#include "common/tally.hpp"
#include "cublas/core/spectral_translation.hpp"

// Translating a call takes about as long as a forwarded call may cost in all, since cuBLAS's own code has
// just flushed the CPU's caches. So a call that has gone to cuBLAS before is known by its raw arguments.
namespace tw::cublas {

/// What decides a valid call's Problem and refusal, but for its alpha. Only forwarding rests on it, so two
/// calls that it fails to tell apart can cost speed, but never a result.
using Sketch = std::array<Index, 16>;

/// Leaves the last word to cuBLASLt's epilogue and beta.
Sketch sketch_of(const Gemm& gemm, Modes modes);
Sketch sketch_of(const Structured& call, Modes modes);
Sketch sketch_of(const Vectors& call, Modes modes);
Sketch sketch_of(const Lapack& lapack, Modes modes);
Sketch sketch_of(const Lapack& lapack, SolverModes modes);
Sketch sketch_of(const Spectral& call, SolverModes modes);

struct ForwardedCall {
  Sketch sketch{};
  unsigned long long context = 0;  ///< The driver's id.
  Problem problem;
  std::optional<dropin::DeviceTag> tunable_on;  ///< Nothing for a refused call.
  dropin::Verdict verdict = dropin::Verdict::unsupported;
  Refusal refusal;
};

/// A table without locks, whose entries never change. Once it is crowded it keeps no more.
class ForwardedCalls {
 public:
  constexpr ForwardedCalls() = default;

  const ForwardedCall* find(const Sketch& sketch, unsigned long long context) const;
  void remember(const ForwardedCall& call);

 private:
  static constexpr std::size_t kPlaces = 1 << 13;
  static constexpr std::size_t kProbes = 4;

  /// Never freed, since other threads may multiply until the process ends.
  std::array<std::atomic<const ForwardedCall*>, kPlaces + kProbes> places_{};
};

}  // namespace tw::cublas
