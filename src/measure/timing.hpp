#pragma once

#include "measure/trial.hpp"

namespace tw {

/// The median of times, and their spread.
Timing summarize(std::vector<double> samples);

/// A contestant as the clock sees it.
struct Timed {
  std::function<void(Index copy)> call;  ///< Runs it on one copy of the operands.
  bool on_host = false;
};

/// Takes samples of each in turn, starting each round with the next one, on `copies` copies in rotation.
std::vector<Timing> time_interleaved(const DeviceInfo& device, Stream& stream, std::span<const Timed> timed,
                                     Index copies, Effort effort);

/// The same for calls that destroy their input. `restore(copies, on_host)` renews the first copies before
/// each sample, in which each is used once. Calls are made as a program makes them, not replayed: a graph
/// would not show what a plan of hundreds of launches costs the host. One that is far behind gets few
/// samples.
std::vector<Timing> time_with_restoring(const DeviceInfo& device, Stream& stream,
                                        std::span<const Timed> timed, Index copies,
                                        const std::function<void(Index, bool)>& restore, Effort effort);

}  // namespace tw
