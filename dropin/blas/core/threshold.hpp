#pragma once

#include <functional>
#include <map>

#include "blas/core/host_blas.hpp"
#include "blas/core/offloader.hpp"

namespace tw::dropin {

/// Whether a call is not worth starting a device for, on any machine.
bool is_too_small(const Problem& problem);

/// Times a square GEMM on both, transfers included.
bool device_wins(Type type, Index order, const HostBlas& host, Offloader& offloader);

/// The size from which the device beats one host BLAS in one type. The two race on ever larger square GEMMs,
/// but only up to the size of the calls that ask, and each race is run once.
class Threshold {
 public:
  static constexpr Index kFirstOrder = 64;
  static constexpr Index kLastOrder = 2048;

  bool favours_device(const Problem& problem, const std::function<bool(Index order)>& wins_at);

 private:
  /// The device has lost below this, and has either won here or not raced here yet.
  Index order_ = kFirstOrder;
  bool won_ = false;
};

}  // namespace tw::dropin
