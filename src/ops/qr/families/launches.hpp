#pragma once

#include <fmt/core.h>

#include "ops/qr/kernels/qr_layout.h"
#include "ops/qr/operation.hpp"
#include "plan/family.hpp"
#include "plan/parameters.hpp"

// What the launches of all QR families share.
namespace tw::qr {

/// The kernel with this entry point, in the file of the same name.
inline KernelSource kernel_named(const std::string& entry, Type type) {
  KernelSource kernel{fmt::format("portable/qr/{}.cl", entry), entry};
  kernel.define("IN_TYPE", type);
  return kernel;
}

/// `width` is for ORMQR alone.
inline std::vector<Argument> arguments_of(const Problem& p, Index width = 0) {
  const MatrixArgument a = matrix_argument(p, Slot::a);
  const MatrixArgument tau = matrix_argument(p, Slot::x);
  if (p.op != Op::ormqr)
    return KernelArguments<void(QR_PARAMETERS)>::of(a, tau, p.m, p.n, reflectors_of(p), p.batch);
  return KernelArguments<void(ORMQR_PARAMETERS)>::of(a, tau, matrix_argument(p, Slot::b), p.m, p.n, p.k,
                                                     p.batch, width, p.trans_a != Trans::n);
}

/// For a kernel that only moves data (`segments.h`), in a batch of matrices of this extent.
inline Launch segments_launch(const std::string& entry, const Problem& p, Extent extent,
                              const DeviceInfo& device, std::vector<Argument> arguments) {
  const int threads = device.is_cpu ? 1 : std::min(device.max_block_threads, 256);
  const Index segments = ceil_div(extent.rows, QR_SEGMENT) * extent.columns * p.batch;
  Launch launch{kernel_named(entry, p.type), std::min(segments, Index{32} * device.compute_units), threads,
                std::move(arguments)};
  launch.kernel.define("THREADS", threads);
  return launch;
}

}  // namespace tw::qr
