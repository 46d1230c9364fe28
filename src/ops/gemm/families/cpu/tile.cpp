#include "ops/gemm/families/cpu/tile.hpp"

#include <algorithm>
#include <cmath>

#include "plan/roofline.hpp"

namespace tw::cpu {

int vector_width(const DeviceInfo& device, Type type) {
  return device.vector_bytes / size_of(accumulator_of(type));
}

Tile::Tile(const DeviceInfo& device, Type type, int vectors, int columns)
    : device_(&device), type_(type), vectors_(vectors), columns_(columns) {}

std::vector<Tile> Tile::choices(const DeviceInfo& device, Type type) {
  using Shapes = std::vector<std::pair<int, int>>;
  const Shapes shapes = device.vector_registers < 32 ? Shapes{{2, 6}, {3, 4}, {2, 4}, {1, 8}, {4, 2}}
                        : device.vector_bytes < 64   ? Shapes{{4, 6}, {3, 8}, {2, 8}, {1, 8}, {4, 2}}
                                                     : Shapes{{2, 12}, {4, 6}, {2, 8}, {1, 8}, {4, 2}};
  std::vector<Tile> tiles;
  for (const auto& [vectors, real_columns] : shapes)
    tiles.emplace_back(device, type, vectors, is_complex(type) ? real_columns / 2 : real_columns);
  return tiles;
}

bool Tile::fits_registers() const {
  return vectors_ >= 1 && vectors_ <= 8 && columns_ >= 1 && columns_ <= 16 &&
         sum_registers() + vectors_ + 1 <= device_->vector_registers;
}

Index Tile::panel_bytes(Index rows, Index depth) const {
  return round_up(rows, this->rows()) * (depth + 1) * size_of(accumulator_of(type_));
}

double Tile::step_cycles() const {
  // Two multiply-adds and two loads start in a cycle. A sum is ready for its next term four cycles on, so a
  // tile with few sums feels every hiccup.
  const int loads = vectors_ + sum_registers() / vectors_;
  const double cycles = std::max({sum_registers() / 2.0, loads / 2.0, 4.0}) * (sum_registers() > 8 ? 1 : 1.1);
  // A program that keeps to one shape compiles one kernel, so the others must earn their place.
  const bool is_usual = vectors_ == (device_->vector_registers == 32 && device_->vector_bytes < 64 ? 4 : 2) &&
                        4 * sum_registers() == 3 * device_->vector_registers;
  return cycles * (is_usual ? 1 : 1.1) * (type_ == Type::i8 ? 2 : 1);
}

void Tile::define(KernelSource& kernel) const {
  kernel.define("LANES", vector_width(*device_, real_of(type_)))
      .define("VECTORS", vectors_)
      .define("TILE_N", columns_);
  kernel.define("MAX_DEPTH", kMaxDepth).define("PRIVATE_BYTES", private_bytes(*device_));
}

std::set<Index> even_blocks(Index size, Index tile, Index limit, int cores) {
  const Index tiles = ceil_div(size, tile);
  const Index fewest = ceil_div(tiles, std::max<Index>(limit / tile, 1));
  std::set<Index> blocks;
  for (const Index count : {fewest, fewest + 1, 2 * fewest, round_up(fewest, cores)})
    blocks.insert(ceil_div(tiles, count) * tile);
  for (Index parts = 2; parts <= 2 * cores; parts += (parts + 3) / 4)
    blocks.insert(ceil_div(tiles, round_up(fewest, parts)) * tile);
  return blocks;
}

Index private_bytes(const DeviceInfo& device) {
  // A quarter of the stack at most, and few distinct values, since each is another kernel.
  return device.stack_bytes >= 8 * kMiB ? 2 * kMiB : device.stack_bytes >= 2 * kMiB ? 512 * kKiB : 32 * kKiB;
}

Index panel_room(const DeviceInfo& device) {
  return std::min(device.unit_cache_bytes * 17 / 32, private_bytes(device) / 2);
}

double pack_cycles(const DeviceInfo& device, Type type, bool transposing) {
  return (transposing ? 7.0 : 3.0) / vector_width(device, type);
}

double tasks_us(const DeviceInfo& device, double tasks, double cycles, double bytes) {
  const double busy_cores = std::min<double>(tasks, device.compute_units);
  const double compute = std::ceil(tasks / device.compute_units) * cycles / (device.clock_ghz * 1e3);
  // A few cores draw all that the memory gives. What fits the last-level cache is likely to be there.
  const double share = std::min(1.0, busy_cores / std::min(device.compute_units, 8));
  const double memory =
      memory_us(device, bytes) / share / (4 * bytes < static_cast<double>(device.cache_bytes) ? 3 : 1);
  return launch_us(device) + std::max(compute, memory) + 0.5 * std::min(compute, memory);
}

}  // namespace tw::cpu
