#pragma once

#include <functional>
#include <map>

#include "blas/core/host_blas.hpp"
#include "blas/core/offloader.hpp"
#include "common/call_size.hpp"

namespace tw::dropin {

/// Times a square GEMM on both, transfers included.
bool device_wins(Type type, Index order, const HostBlas& host, Offloader& offloader);

/// The size from which the device beats one host BLAS in one type. The two race on ever larger square GEMMs,
/// but only up to the size of the calls that ask, and each race is run once.
class Threshold {
 public:
  static constexpr Index kLastOrder = 2048;

  bool favours_device(const Problem& problem, const std::function<bool(Index order)>& wins_at);

 private:
  /// The device has lost below this, and has either won here or not raced here yet.
  Index order_ = kLeastOrder;
  bool won_ = false;
};

}  // namespace tw::dropin
