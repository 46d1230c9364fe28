#pragma once

#include "runtime/selector.hpp"

namespace tw {

/// A small problem, scheduled with the very kernels of a real one, so that they can be tested quickly.
struct Miniature {
  Problem problem;
  Schedule schedule;
};

/// The smaller size is for a device that has no room for the usual one.
enum class MiniatureSize : std::uint8_t { usual, least };

/// Miniatures of one of a call's `parts`. Between them they launch all the `wanted` kernels, which are that
/// part's own, and none that the call does not.
///
/// As far as a kernel allows, one of them has a whole tile, ragged edge tiles and a K tail. A size that the
/// kernel depends on stays as it is, so there always is one. The rest cover what the kernel decides at run
/// time: a beta of 0 or not, sides, triangles, transposes and operations.
std::vector<Miniature> miniatures_of(const DeviceInfo& device, std::span<const Subproblem> parts,
                                     const Subproblem& part, KernelSet wanted, MiniatureSize size);

}  // namespace tw
