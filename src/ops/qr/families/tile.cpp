#include "ops/qr/families/tile.hpp"

#include <bit>

#include "plan/small_batch.hpp"

namespace tw::qr {
namespace {

constexpr Index kLongestSide = 2048;
constexpr int kSchedulers = 4;
constexpr int kWarp = 32;

/// A whole matrix, or in ORMQR a strip of B, in the registers of a team.
struct TileConfig : TileShape {
  static constexpr std::string_view kName = "qr_tile";
  static constexpr Domain kDomain{.operations = {Op::geqrf, Op::orgqr, Op::ormqr}};
  static constexpr auto parameters() { return parameters_of<TileConfig>(); }

  static std::vector<TileConfig> space(const Problem& p, const Target& target) {
    std::vector<TileConfig> configs;
    if (target.device.is_cpu) return configs;
    const Index whole = side_for(p.n, 16, p.batch);
    std::vector widths{p.op == Op::ormqr ? std::min<Index>(whole, 64) : whole};
    for (const Index width : {32, 16, 8}) {
      if (p.op == Op::ormqr && width < widths.front()) widths.push_back(width);
    }
    for (const Index width : widths) {
      for (const TileShape& shape : teams_for(side_for(p.m, 64, p.batch), width)) configs.push_back({shape});
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    return is_valid(p.type, target.device) && p.m <= tile_m && (p.op == Op::ormqr || p.n <= tile_n) &&
           tiles(p) <= kMaxSize;
  }

  double estimate(const Problem& p, const Target& target) const {
    const TileJob job = p.op == Op::geqrf   ? TileJob::factor
                        : p.op == Op::orgqr ? TileJob::form_q
                                            : TileJob::apply;
    return launch_time_us(job, p.type, tiles(p), reflectors_of(p), target.device);
  }

  Plan plan(const Problem& p, const Target& target) const {
    return {{launch(fmt::format("{}_tile", name(p.op)), p.type, tiles(p), target.device,
                    arguments_of(p, tile_n))}};
  }

 private:
  Index tiles(const Problem& p) const { return p.batch * ceil_div(p.n, tile_n); }
};

}  // namespace

Index TileShape::side_for(Index size, Index least_for_few, Index batch) {
  const bool are_few = batch < kSmallestBatch;
  const auto power =
      static_cast<Index>(std::bit_ceil<std::uint64_t>(std::max(size, are_few ? least_for_few : 4)));
  return !are_few && power >= 16 && size <= power / 4 * 3 ? power / 4 * 3 : power;
}

std::vector<TileShape> TileShape::teams_for(Index tile_m, Index tile_n) {
  std::vector<TileShape> shapes;
  if (std::max(tile_m, tile_n) > kLongestSide) return shapes;
  for (int lanes = 2; lanes <= 64; lanes *= 2) {
    for (int groups = 1; groups <= 32; groups *= 2) {
      const Index rows = tile_m / lanes;
      const Index columns = tile_n / groups;
      // Each element of a vector that is read from shared memory should serve several columns.
      if (rows >= std::min<Index>(4, tile_m / 4) && rows <= 32 && columns >= 2 && columns <= 8 &&
          rows >= columns / 2)
        shapes.push_back({static_cast<int>(tile_m), static_cast<int>(tile_n), lanes, groups});
    }
  }
  return shapes;
}

int TileShape::teams() const { return std::max(2 * kWarp / (lanes * groups), 1); }

// A little above what NVRTC 13 takes for sm_90.
int TileShape::registers(Type type) const {
  const int rows = tile_m / lanes;
  const int columns = tile_n / groups;
  const int fetched = tile_m / (lanes * groups);
  return (rows * columns + rows * 3 / 4 + columns + fetched / 2 + 8) * size_of(type) / 4 + 48;
}

int TileShape::residents(Type type) const {
  constexpr int kLaneRegisters = 512;  // for the warps of one scheduler
  const int warps = kSchedulers * (kLaneRegisters / static_cast<int>(round_up(registers(type), 8)));
  return warps * kWarp / threads();
}

Index TileShape::shared_bytes(Type type) const {
  return Index{teams()} * QR_EXCHANGE_BYTES(tile_m, tile_n, lanes, lanes * groups, size_of(type));
}

bool TileShape::is_valid(Type type, const DeviceInfo& device) const {
  const auto divides = [](int threads, int side) {
    return std::has_single_bit(unsigned(threads)) && side > 0 && side <= kLongestSide && side % threads == 0;
  };
  return divides(lanes, tile_m) && divides(groups, tile_n) &&
         fits_block(device, threads(), shared_bytes(type)) && registers(type) <= 248 && residents(type) > 0;
}

// Counted from the kernels' instructions, and scaled to an H200's times.
double TileShape::launch_time_us(TileJob job, Type type, Index tiles, Index k,
                                 const DeviceInfo& device) const {
  constexpr double kBarrierCycles = 60;  // with the trip through shared memory
  constexpr double kMemoryCycles = 1200;
  constexpr double kUnitBytesPerCycle = 48;
  const bool factors = job == TileJob::factor;
  const double words = size_of(type) / 4.0;
  const double warps = 1.0 * threads() / kWarp;

  // A thread's share in an average step, once finished phases have dropped out.
  const double done = job == TileJob::apply ? 0 : std::max(0.0, (k - groups) / 2.0);
  const double rows = std::max(1.0, (tile_m - done) / lanes);
  const double columns = std::max(1.0, (tile_n - done) / groups);
  const double multiply_add = kSchedulers * kWarp * cycles_of_multiply_add(device, type);
  const double accesses =
      2 * (rows + columns) + (factors ? rows * std::min(1.0, 1.0 * kWarp / lanes / groups) : 2);
  const double issue = 2 * rows * columns * multiply_add + accesses + 30;
  const double parallel =
      std::max(issue / kSchedulers, accesses * std::max(1.0, std::min(lanes, kWarp) * words / kWarp));

  // One thread for each column adds the lanes' sums, and works out the reflector.
  const double turns = std::ceil((tile_n - done) / (lanes * groups));
  const double root_cycles = factors ? (is_double(type) ? 350 : 150) : 0;
  const double serial = turns * ((factors ? 2 : 1) * lanes * (1 + words / 2) + root_cycles / 2 + 15);
  const double serial_warps = std::min(warps, std::ceil(teams() * (tile_n - done) / kWarp));

  const double tile_bytes = 1.0 * tile_m * tile_n * size_of(type);
  const double sector_waste = std::max(1.0, 32.0 / (lanes * size_of(type)));
  const double moving = 2 * teams() * tile_bytes * sector_waste / kUnitBytesPerCycle;
  const double alone =
      moving + 2 * kMemoryCycles +
      k * ((factors ? 3 : 2) * kBarrierCycles + std::max(issue, warps * parallel) + 2 * serial);
  const double busy = moving + k * (warps * parallel + serial_warps * serial / kSchedulers);

  const Index at_once = std::clamp<Index>(device.unit_shared_bytes / shared_bytes(type), 1, residents(type));
  const Index blocks = ceil_div(ceil_div(tiles, teams()), device.compute_units);
  const double cycles =
      smooth_maximum<2>({1.2 * ceil_div(blocks, at_once) * alone, 1.6 * (blocks - 1) * busy});
  // A CPU runs the threads one after another.
  const double slowdown = device.is_cpu ? kWarp : 1;
  return launch_us(device) + overlapped_us(slowdown * cycles / (device.clock_ghz * 1e3),
                                           memory_us(device, 2 * tile_bytes * tiles));
}

Launch TileShape::launch(const std::string& entry, Type type, Index tiles, const DeviceInfo& device,
                         std::vector<Argument> arguments) const {
  Launch launch{kernel_named(entry, type), ceil_div(tiles, teams()), threads(), std::move(arguments)};
  launch.kernel.define("TILE_M", tile_m)
      .define("TILE_N", tile_n)
      .define("LANES", lanes)
      .define("GROUPS", groups)
      .define("TEAMS", teams())
      .define("RESIDENTS", residents(type))
      .define("UNROLLED", !device.is_cpu);
  return launch;
}

const Family* tile_family() { return FamilyOf<TileConfig>::instance(); }

}  // namespace tw::qr
