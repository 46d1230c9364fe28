#pragma once

#include "device/launch.hpp"
#include "problem/arithmetic.hpp"

namespace tw {

/// Zeroes a region of scratch, from the start of `signals`.
inline Launch clearing(const MatrixArgument& signals, Index bytes) {
  constexpr int kThreads = 256;
  const Index chunks = ceil_div(bytes, 16);
  Launch launch{{"cuda/clear.cu", "clear_signals"}, ceil_div(chunks, kThreads), kThreads, {signals, chunks}};
  launch.kernel.define("THREADS", kThreads);
  return launch;
}

}  // namespace tw
