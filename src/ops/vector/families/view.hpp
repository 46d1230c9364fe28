#pragma once

#include "ops/vector/operation.hpp"
#include "plan/family.hpp"
#include "plan/roofline.hpp"

// Vectors and matrices of levels 1 and 2 as kernel arguments, and what their families share.
namespace tw::vector {

/// As `kernels/portable/vector/vectors.h` takes it. One that the problem lacks has the increment 1.
MatrixArgument vector_argument(const Problem& problem, Slot slot);
/// Appends A as the `VIEW` of `kernels/portable/vector/view.h`.
void add_view(std::vector<Argument>& arguments, const Problem& problem);
/// Whether a product takes A conjugated.
inline bool conjugates_matrix(const Problem& p) { return p.conjugated != (p.trans_a == Trans::c); }

/// The kernel `kernels/portable/vector/FILE.cl` for the problem's type.
KernelSource vector_kernel(const Problem& problem, const std::string& file, const std::string& entry);
/// 1 on a CPU, else as many as the device allows of `wanted`, which is a power of two.
int threads_on(const DeviceInfo& device, int wanted = 256);
/// Elements in a load of 16 bytes, if every column of A can be read so; else 1.
int pack_width(const Problem& problem);

/// Copies x to a dense vector in scratch.
Launch copy_of_x(const Problem& problem, const DeviceInfo& device, const MatrixArgument& to);
/// Scratch for `splits` partial results of a product, and the launch that adds them into y.
double partial_bytes(const Problem& problem, Index splits);
MatrixArgument reserve_partials(Plan& plan, const Problem& problem, Index splits);
Launch sum_of_splits(const Problem& problem, const DeviceInfo& device, const MatrixArgument& partials,
                     Index splits);

/// One launch that moves the problem's bytes at `share` of the memory's speed.
inline double streaming_us(const Problem& problem, const DeviceInfo& device, double share = 1) {
  return launch_us(device) + memory_us(device, bytes_of(problem)) / share;
}

}  // namespace tw::vector
