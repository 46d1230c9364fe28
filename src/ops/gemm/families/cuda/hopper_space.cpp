#include <algorithm>
#include <set>

#include "ops/gemm/families/cuda/hopper_tile.hpp"

namespace tw {
namespace {

/// Widths that cut `size` into equal tiles, so that little of the last one is wasted. They come from a fixed
/// list, which bounds the kernels that a program with ever-changing sizes compiles. Batch-invariant calls are
/// never forwarded, so their list is shorter. A triangle has no size to cut evenly.
std::set<int> hopper_widths(Index size, const Problem& problem) {
  std::set<int> listed = {8, 16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256};
  if (!problem.batch_invariant) listed.insert({40, 56, 88, 104, 120, 136, 152, 168, 184, 200});
  std::set<int> widths;
  for (const int width : listed) {
    const int even = *listed.lower_bound(static_cast<int>(ceil_div(size, ceil_div(size, width))));
    if (width >= 32 || width >= size) widths.insert(problem.op == Op::gemmt && width < size ? width : even);
  }
  return widths;
}

/// Results leave through TMA, with a second box where that costs no stage.
HopperTile with_out_boxes(HopperTile tile, const Problem& problem, const DeviceInfo& device) {
  if (tile.swap == 0 || tile.columns() * size_of(problem.out_type) < 128) return tile;
  HopperTile doubled = tile;
  tile.out_boxes = 1;
  doubled.out_boxes = 2;
  return HopperKernel(doubled, problem, device).stages() == HopperKernel(tile, problem, device).stages()
             ? doubled
             : tile;
}

/// A small result with a long K reads each operand many times over, unless large clusters share the loads.
void add_large_clusters(std::vector<HopperTile>& tiles, HopperTile tile, const Problem& problem,
                        const DeviceInfo& device) {
  if (tile.resident > 1) return;
  for (const auto& [cluster_m, cluster_n] : {std::pair{2, 2}, {4, 1}, {1, 4}, {4, 2}, {2, 4}}) {
    if (ceil_div(problem.m, tile.tile_m) % cluster_m != 0 ||
        ceil_div(problem.n, tile.tile_n) % cluster_n != 0)
      continue;
    tile.cluster_m = cluster_m;
    tile.cluster_n = cluster_n;
    const TmaRing ring{problem, device, tile.tile_m, tile.tile_n, cluster_m, cluster_n};
    const auto wanted =
        static_cast<Index>(kUsableByLargeClusters * device.compute_units / tile.cluster() / ring.tiles());
    constexpr Index kLeastSteps = 8;  // a shorter slice is over before its ring is full
    const Index slices = std::min(wanted, problem.k / ring.tile_k() / kLeastSteps);
    tile.slices = SplitK(problem, slices, ring.tile_k()).slices();
    if (tile.slices > 1) tiles.push_back(tile);
  }
}

/// Adds the ways to spread one tile shape over the chip.
void add_spreads(std::vector<HopperTile>& tiles, HopperTile tile, const Problem& problem,
                 const DeviceInfo& device) {
  const Index down = ceil_div(problem.m, tile.tile_m);
  const Index across = ceil_div(problem.n, tile.tile_n);
  const double count = TmaRing{problem, device, tile.tile_m, tile.tile_n}.tiles();
  const Index steps = ceil_div(problem.k * size_of(problem.type), 128);
  const Index wave_size = Index{device.compute_units} * tile.resident;
  for (const auto& [cluster_m, cluster_n] : {std::pair{1, 1}, {2, 1}, {1, 2}, {2, 2}}) {
    if (cluster_m > down || cluster_n > across) continue;
    tile.cluster_m = cluster_m;
    tile.cluster_n = cluster_n;
    tile.cluster_k = tile.slices = 1;
    tiles.push_back(tile);
    if (cluster_m * cluster_n == 4) continue;
    if (tile.resident == 1 && steps >= 16 && 4 * count >= 1.0 * wave_size)
      tiles.emplace_back(tile).stream_k = 1;
    for (const int splits : {2, 3, 4}) {
      tile.cluster_k = splits;
      if (count * splits <= 1.0 * wave_size && steps >= 4 * splits && cluster_m * cluster_n * splits <= 4)
        tiles.push_back(tile);
    }
    tile.cluster_k = 1;
    for (Index waves = 1; waves <= 2 && count < 1.0 * wave_size; ++waves) {
      const Index wanted = std::min(static_cast<Index>(waves * wave_size / count), steps / 8);
      const int slices = SplitK(problem, wanted, kLineBytes / size_of(problem.type)).slices();
      if (slices > tile.slices) {
        tile.slices = slices;
        tiles.push_back(tile);
      }
    }
    // Blocks that add in shared memory first leave less to add through scratch.
    for (const int splits : {2, 4}) {
      const int cluster = cluster_m * cluster_n * splits;
      const double usable = cluster > 2 ? kUsableByLargeClusters : 1;
      const Index wanted =
          std::min(static_cast<Index>(usable * wave_size / count) / splits, steps / (4 * splits));
      if (wanted < 2 || cluster > 4) continue;
      tile.slices = SplitK(problem, wanted, kLineBytes / size_of(problem.type)).slices();
      tiles.emplace_back(tile).cluster_k = splits;
    }
  }
}

}  // namespace

std::vector<HopperTile> hopper_tiles(const Problem& problem, const DeviceInfo& device) {
  struct Rows {
    int rows, warpgroups, resident;
  };
  constexpr auto kRows = std::to_array<Rows>(
      {{128, 2, 1}, {256, 2, 1}, {192, 3, 1}, {64, 1, 1}, {64, 1, 2}, {64, 1, 3}, {128, 1, 2}, {128, 2, 2}});
  std::vector<HopperTile> tiles;
  for (const int swap : {1, 0}) {
    const std::set<int> widths = hopper_widths(swap != 0 ? problem.m : problem.n, problem);
    for (const auto& [rows, warpgroups, resident] : kRows) {
      if (rows - 64 >= (swap != 0 ? problem.n : problem.m)) continue;
      for (const int width : widths) {
        const HopperTile tile{.tile_m = swap != 0 ? width : rows,
                              .tile_n = swap != 0 ? rows : width,
                              .swap = swap,
                              .warpgroups = warpgroups,
                              .resident = resident,
                              .c_pairs = problem.reads_c ? 1 : 0};
        if (!HopperKernel(tile, problem, device).fits()) continue;
        add_spreads(tiles, tile, problem, device);
        add_large_clusters(tiles, tile, problem, device);
      }
    }
  }
  for (HopperTile& tile : tiles) tile = with_out_boxes(tile, problem, device);
  return tiles;
}

}  // namespace tw
