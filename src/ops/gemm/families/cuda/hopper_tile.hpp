#pragma once

#include <algorithm>

#include "ops/gemm/families/cuda/stream_k.hpp"
#include "ops/gemm/families/cuda/tma_ring.hpp"

namespace tw {

/// The parameters of `kernels/cuda/hopper/gemm.cu`, and all that follows from them.
struct HopperTile {
  int tile_m = 256;
  int tile_n = 128;
  int swap = 1;        ///< wgmma's columns, which may be any multiple of 8, run along m; its rows along n.
  int warpgroups = 2;  ///< Consumers, which share the tile's rows.
  int cluster_m = 1;   ///< Neighbouring tiles that share their loads.
  int cluster_n = 1;
  int cluster_k = 1;  ///< Blocks that share one tile's K, and add up in shared memory.
  int slices = 1;     ///< Stretches of K that add up through scratch.
  int resident = 1;   ///< Blocks on a multiprocessor.
  int band = 2048;    ///< How many rows of the product are worked on at a time.
  int stream_k = 0;
  int out_boxes = 0;  ///< Pieces of D that each warp may have waiting for TMA.
  int c_pairs = 0;    ///< C is fetched ahead: by TMA where it can, else into the cache, to be read in pairs.

  int rows() const { return swap != 0 ? tile_n : tile_m; }
  int columns() const { return swap != 0 ? tile_m : tile_n; }
  int cluster_rows() const { return swap != 0 ? cluster_n : cluster_m; }
  int cluster_columns() const { return swap != 0 ? cluster_m : cluster_n; }
  int cluster() const { return cluster_m * cluster_n * cluster_k; }
};

/// Clusters of more than two blocks leave multiprocessors over in each group of them.
constexpr double kUsableByLargeClusters = 0.91;

/// Whether TMA can read this operand as it lies.
bool is_tma_readable(const Problem& problem, Slot slot);
/// The input types that wgmma multiplies.
inline constexpr Set<Type> kWgmmaTypes = {Type::f16, Type::bf16, Type::tf32, Type::i8, Type::e4m3};

/// A HopperTile applied to a problem.
class HopperKernel {
 public:
  enum class Variant : std::uint8_t {
    plain,
    split_operands,  ///< The problem is bf16 on lines of three parts; see `split_f32.cpp`.
    mirrored         ///< The problem is a GEMMT, whose transpose is written too.
  };

  /// `unsplit` is as in TmaRing.
  HopperKernel(const HopperTile& tile, const Problem& problem, const DeviceInfo& device,
               Variant variant = Variant::plain, const Problem* unsplit = nullptr);

  bool fits() const;
  int stages() const { return ring_.stages(epilogue_bytes()); }
  Index scratch_bytes() const;
  /// In microseconds, with the reduction of slices. Defined in `hopper_model.cpp`.
  double estimate() const;
  Plan plan() const;

 private:
  int tile_k() const { return ring_.tile_k(); }
  SplitK split_k() const { return {problem_, tile_.slices, tile_k()}; }
  StreamK stream_k() const;
  /// Clusters that run at once.
  Index wave_size() const { return std::max(1, device_.compute_units * tile_.resident / tile_.cluster()); }
  bool is_k_strided(bool columns) const;
  int out_boxes() const;
  /// The stages of the ring that a tile of C fills; 0 where it does not go through the ring.
  int c_stages() const;
  /// The width of a lane's load of C; 0 unless it waits in the cache.
  int c_bytes() const;
  int staging_bytes() const;
  int epilogue_bytes() const;
  bool has_split_operands() const { return variant_ == Variant::split_operands; }
  bool splits_x() const { return ring_.unsplit != nullptr; }
  bool promotes() const { return has_split_operands() || problem_.type == Type::e4m3; }
  bool rebalances_registers() const { return tile_.resident == 1 && tile_.warpgroups > 1; }
  int threads() const { return tile_.warpgroups * 128 + (rebalances_registers() ? 128 : 32); }
  int register_budget() const;
  int sum_registers() const { return tile_.rows() * tile_.columns() / (128 * tile_.warpgroups); }
  bool overlaps_epilogue(Type out_type) const;
  /// Cluster-sized tiles, over all slices and the batch.
  double work_items() const { return ring_.tiles() * split_k().slices(); }

  TensorMapArgument out_map() const;
  TensorMapArgument c_map() const;
  Launch launch(const Product& product) const;

  HopperTile tile_;
  const Problem& problem_;
  const DeviceInfo& device_;
  TmaRing ring_;
  Variant variant_;
};

/// Tiles worth trying on a problem; some may not fit.
std::vector<HopperTile> hopper_tiles(const Problem& problem, const DeviceInfo& device);

/// The parameter list of a Config that derives from HopperTile, with any of its own at the end.
template <class Config, class... Own>
constexpr auto hopper_parameters(Own... own) {
  return std::to_array<Parameter<Config>>({{"tile_m", &Config::tile_m},
                                           {"tile_n", &Config::tile_n},
                                           {"swap", &Config::swap},
                                           {"warpgroups", &Config::warpgroups},
                                           {"cluster_m", &Config::cluster_m},
                                           {"cluster_n", &Config::cluster_n},
                                           {"cluster_k", &Config::cluster_k},
                                           {"slices", &Config::slices},
                                           {"resident", &Config::resident},
                                           {"band", &Config::band},
                                           {"stream_k", &Config::stream_k},
                                           {"out_boxes", &Config::out_boxes},
                                           {"c_pairs", &Config::c_pairs},
                                           own...});
}

}  // namespace tw
