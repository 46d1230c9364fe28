#pragma once

#include <chrono>
#include <map>
#include <memory>

#include "blas/core/offloader.hpp"

namespace tw::cli {

template <class Work>
double microseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

/// A dense call on random matrices in host memory, which can be repeated.
class SampleCall {
 public:
  explicit SampleCall(const Problem& problem);

  /// Computes it as `run` would. Throws an Error where that fails.
  double run_us(dropin::Offloader& offloader, int threads);

 private:
  /// Null for an operand that the problem lacks.
  std::byte* data(Slot slot) { return memory_[slot].get(); }
  void fill(Slot slot);
  template <class Real>
  void fill_at_random(Slot slot);
  template <class Real>
  void fill_to_stay_finite(Slot slot);
  void draw_pivots();

  Problem problem_;
  std::map<Slot, std::unique_ptr<std::byte[]>> memory_;
};

}  // namespace tw::cli
