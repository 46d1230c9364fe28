#pragma once

#include "ops/qr/families/launches.hpp"

namespace tw::qr {

/// What a kernel does to its tiles.
enum class TileJob : std::uint8_t { factor, form_q, apply };

/// How a team of threads holds a tile in its registers (`kernels/portable/qr/tile.h`).
struct TileShape {
  int tile_m = 64;
  int tile_n = 32;
  int lanes = 16;  ///< Threads down a column.
  int groups = 8;  ///< Threads along a row.

  /// For a family that is a TileShape and no more.
  template <class Config>
  static constexpr auto parameters_of() {
    return std::to_array<Parameter<Config>>({{"tile_m", &Config::tile_m},
                                             {"tile_n", &Config::tile_n},
                                             {"lanes", &Config::lanes},
                                             {"groups", &Config::groups}});
  }

  /// The side of the least tile that covers `size`. Each is a kernel, so few matrices get few sizes.
  static Index side_for(Index size, Index least_for_few, Index batch);
  /// The teams that are worth a try for such a tile. Not all need fit.
  static std::vector<TileShape> teams_for(Index tile_m, Index tile_n);

  bool is_valid(Type type, const DeviceInfo& device) const;
  /// The time of one launch, in which each of the tiles meets k reflectors.
  double launch_time_us(TileJob job, Type type, Index tiles, Index k, const DeviceInfo& device) const;
  Launch launch(const std::string& entry, Type type, Index tiles, const DeviceInfo& device,
                std::vector<Argument> arguments) const;

 private:
  int teams() const;
  int threads() const { return lanes * groups * teams(); }
  int registers(Type type) const;
  /// The blocks for which a compute unit has registers.
  int residents(Type type) const;
  Index shared_bytes(Type type) const;
};

}  // namespace tw::qr
