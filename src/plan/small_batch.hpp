#pragma once

#include <algorithm>

#include "plan/family.hpp"
#include "plan/roofline.hpp"
#include "problem/operation.hpp"

// What the families for batches of small matrices share. Their kernels have the sizes as constants.
namespace tw {

/// Each size is a kernel of its own, which only a batch repays.
constexpr Index kSmallestBatch = 32;
/// The shared memory that a kernel may declare with a fixed size.
constexpr Index kStaticSharedBytes = 48 * kKiB;

/// Whether the batch in `slot` is one run of elements, with no gaps and no table.
inline bool is_dense_batch(const Problem& p, Slot slot) {
  const Extent extent = extent_of(p, slot);
  return !p.indirect && p.layout(slot).ld == extent.rows &&
         p.layout(slot).stride == extent.rows * extent.columns;
}

inline bool fits_block(const DeviceInfo& device, int threads, Index shared_bytes) {
  return threads >= 1 && threads <= std::min(device.max_block_threads, 512) &&
         shared_bytes <= std::min(device.shared_bytes, kStaticSharedBytes);
}

/// The time of a batch whose matrices each keep a compute unit busy for `cycles`, while whole matrices stream
/// through memory.
inline double small_batch_us(const Problem& p, const DeviceInfo& device, double cycles) {
  constexpr double kLatencyUs = 2;
  const double compute_us = cycles * p.batch / device.compute_units / (device.clock_ghz * 1e3);
  return launch_us(device) + kLatencyUs + overlapped_us(compute_us, memory_us(device, 1.3 * bytes_of(p)));
}

/// A compute unit's cycles for one multiply-add of a single thread, among many.
inline double cycles_of_multiply_add(const DeviceInfo& device, Type type) {
  constexpr double kCpuShareOfPeak = 0.12;  // one matrix after another, with no vectors
  return device.clock_ghz * 1e3 / scalar_rate(device, type) / (device.is_cpu ? kCpuShareOfPeak : 1);
}

/// A family that gives each thread a whole matrix in its registers (`kernels/portable/staged_batch.h`).
/// `Config` adds a name, a domain, and `static Launch launch(const Problem&)` with the kernel's own
/// constants.
template <class Config>
struct ThreadPerMatrix {
  int threads = 128;

  static constexpr auto parameters() { return std::array{Parameter<Config>{"threads", &Config::threads}}; }

  static bool serves(const Problem& p, const DeviceInfo& device) {
    const Index most_bytes = device.is_cpu ? 128 : 512;  // larger kernels build too slowly on a CPU
    return p.batch >= kSmallestBatch && std::min(p.m, p.n) > 0 && std::max(p.m, p.n) <= 10 &&
           p.m * p.n * size_of(p.type) <= most_bytes;
  }

  static std::vector<Config> space(const Problem& /*p*/, const Target& target) {
    if (target.device.is_cpu) return {{{64}}};
    return {{{128}}, {{64}}, {{256}}, {{32}}};
  }

  bool fits(const Problem& p, const Target& target) const {
    return fits_block(target.device, threads, threads * (p.m * p.n | 1) * size_of(p.type));
  }

  double estimate(const Problem& p, const Target& target) const {
    const double work = 4 * operation_of(p.op).multiply_adds(p) + 24.0 * p.m * p.n;
    return small_batch_us(p, target.device, work * cycles_of_multiply_add(target.device, real_of(p.type)));
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Launch launch = Config::launch(p);
    launch.kernel.define("THREADS", threads)
        .define("MATRICES", threads)
        .define("DENSE", is_dense_batch(p, Slot::a));
    launch.blocks = ceil_div(p.batch, threads);
    launch.threads = threads;
    return {{launch}};
  }
};

}  // namespace tw
