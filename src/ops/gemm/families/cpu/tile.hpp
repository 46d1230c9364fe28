#pragma once

#include <set>

#include "plan/family.hpp"

// The host's side of `kernels/opencl/tile.h`, and the terms of the CPU families' cost models.
namespace tw::cpu {

/// The deepest panel or strip.
constexpr int kMaxDepth = 512;

/// The values of `type`'s accumulator that fill a vector register.
int vector_width(const DeviceInfo& device, Type type);

/// The sums that a core keeps in registers: `vectors` registers down, by `columns`.
class Tile {
 public:
  Tile(const DeviceInfo& device, Type type, int vectors, int columns);
  /// The shapes worth a try. The first suits large problems.
  static std::vector<Tile> choices(const DeviceInfo& device, Type type);

  int vectors() const { return vectors_; }
  int rows() const { return vectors_ * vector_width(*device_, type_); }
  int columns() const { return columns_; }
  bool fits_registers() const;

  /// For `rows` rows packed into panels.
  Index panel_bytes(Index rows, Index depth) const;
  /// Cycles for one step of the sum.
  double step_cycles() const;
  void define(KernelSource& kernel) const;

 private:
  int sum_registers() const { return vectors_ * columns_ * (is_complex(type_) ? 2 : 1); }

  const DeviceInfo* device_;
  Type type_;
  int vectors_;
  int columns_;
};

/// Block sizes that cut `size` evenly, in whole tiles: the largest up to `limit`, and smaller ones that give
/// more cores a share.
std::set<Index> even_blocks(Index size, Index tile, Index limit, int cores);
/// The private memory that a kernel declares for its panels and sums.
Index private_bytes(const DeviceInfo& device);
/// The part of it that panels should keep to, so that they stay in a core's own cache.
Index panel_room(const DeviceInfo& device);
/// Cycles to pack one element that the cache holds.
double pack_cycles(const DeviceInfo& device, Type type, bool transposing);
/// A launch of `tasks` equal work-items that take `cycles` each and move `bytes` in all, in microseconds.
double tasks_us(const DeviceInfo& device, double tasks, double cycles, double bytes);

}  // namespace tw::cpu
