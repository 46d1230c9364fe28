#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/gemm/families/product.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// NVIDIA's tensor cores through inline PTX in OpenCL C: `kernels/opencl/ptx/gemm.cl`.
struct PtxMmaConfig {
  int tile_m = 64;
  int tile_n = 64;
  int tile_k = 16;
  int warps_m = 2;
  int warps_n = 2;
  int slices = 1;

  static constexpr std::string_view kName = "ptx_mma";
  static constexpr Domain kDomain{.operations = gemm::kProducts,
                                  .types = {Type::f16, Type::bf16, Type::tf32, Type::f32, Type::f64},
                                  .features = kProductFeatures,
                                  .needs = {Capability::opencl_c, Capability::mma_sync}};
  static constexpr auto parameters() {
    using P = Parameter<PtxMmaConfig>;
    return std::array{P{"tile_m", &PtxMmaConfig::tile_m},   P{"tile_n", &PtxMmaConfig::tile_n},
                      P{"tile_k", &PtxMmaConfig::tile_k},   P{"warps_m", &PtxMmaConfig::warps_m},
                      P{"warps_n", &PtxMmaConfig::warps_n}, P{"slices", &PtxMmaConfig::slices}};
  }

  static bool serves(const Problem& p, const DeviceInfo& device) {
    return p.k > 0 && (!is_blas_type(p.type) || device.can(Capability::f64_tensor_cores));
  }

  static std::vector<PtxMmaConfig> space(const Problem& p, const Target& target) {
    constexpr auto kTiles = std::to_array<std::array<int, 4>>({{128, 128, 2, 4},
                                                               {128, 128, 2, 2},
                                                               {128, 64, 2, 2},
                                                               {128, 64, 4, 2},
                                                               {64, 128, 1, 4},
                                                               {64, 64, 2, 2},
                                                               {64, 32, 2, 2},
                                                               {32, 64, 2, 2},
                                                               {32, 32, 2, 2},
                                                               {64, 16, 4, 1},
                                                               {16, 64, 1, 4},
                                                               {32, 16, 2, 1},
                                                               {16, 16, 1, 1}});
    std::vector<PtxMmaConfig> list;
    for (const auto& [tile_m, tile_n, warps_m, warps_n] : kTiles) {
      if ((tile_m > 16 && tile_m >= 2 * p.m) || (tile_n > 16 && tile_n >= 2 * p.n)) continue;
      for (const int atoms : {1, 2, 4, 8}) {
        PtxMmaConfig config{tile_m, tile_n, atoms * atom_k(p), warps_m, warps_n};
        if ((atoms > 1 && config.tile_k >= 2 * p.k) || !config.fits(p, target)) continue;
        list.push_back(config);
        for (int per_unit = 1; per_unit <= config.residents(p, target.device); per_unit *= 2) {
          const auto filling = static_cast<Index>(per_unit * target.device.compute_units / config.tiles(p));
          const Index slices =
              SplitK(p, std::min(filling, p.k / (4 * config.tile_k)), config.tile_k).slices();
          if (slices <= config.slices) continue;
          config.slices = static_cast<int>(slices);
          list.push_back(config);
        }
      }
    }
    return list;
  }

  bool fits(const Problem& p, const Target& target) const {
    const auto is_size = [](int size, int least, int most) {
      return size >= least && size <= most && std::has_single_bit(static_cast<unsigned>(size));
    };
    if (!is_size(warps_m, 1, 8) || !is_size(warps_n, 1, 8 / warps_m) || !is_size(tile_m, 16 * warps_m, 256) ||
        !is_size(tile_n, std::max(16, 8 * warps_n), 256) || !is_size(tile_k, atom_k(p), 128) || slices < 1) {
      return false;
    }
    // With a single f64 accumulator, NVIDIA's assembler leaves out a wait between turns of the loop.
    if (is_blas_type(p.type) && tile_m * tile_n < 8 * threads()) return false;
    const SplitK split(p, slices, tile_k);
    const bool covers_a_run = threads() * pack(p) >= std::max({tile_m, tile_n, tile_k});
    return covers_a_run && registers(p) <= 255 && staging_registers(p) <= 48 &&
           shared_bytes(p) < target.device.shared_bytes && split.scratch_bytes() <= target.scratch_limit &&
           tiles(p) * split.slices() <= 1.0 * kMaxSize && std::max(p.m, p.n) <= kMaxSize - 256;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const SplitK split(p, slices, tile_k);
    const double per_unit = std::ceil(tiles(p) * split.slices() / device.compute_units);
    const double together = std::min<double>(per_unit, residents(p, device));

    // In cycles of one multiprocessor. A turn takes no less than a trip to memory.
    constexpr double kTrip = 800;
    constexpr double kBarrier = 250;
    const double tensor = 1.0 * tile_m * tile_n * tile_k / tensor_rate(p, device);
    const double shared =
        1.0 * tile_k * (tile_m * (warps_n + 1) + tile_n * (warps_m + 1)) * staged_bytes(p) / 128;
    const double fetching = 1.0 * tile_k * (tile_m + tile_n) * size_of(p.type) / 36;
    const double work = smooth_maximum<4>({tensor, shared, fetching});
    const double turn = smooth_maximum<4>({work * together, work + kBarrier, kTrip}) / together;
    const double ends = (2500 + tile_m * tile_n / 4.0) / std::sqrt(together);
    const double loop_us =
        per_unit * (ceil_div(split.slice_k(), tile_k) * turn + ends) / (device.clock_ghz * 1e3);
    return launch_us(device) + overlapped_us(loop_us, memory_us(device, 1.1 * bytes_of(p))) +
           split.estimate(device);
  }

  Plan plan(const Problem& p, const Target& target) const {
    return SplitK(p, slices, tile_k).plan(target.device, [&](const Product& product) {
      KernelSource kernel = product.kernel("opencl/ptx/gemm.cl", "ptx_mma_gemm");
      kernel.define("TILE_M", tile_m).define("TILE_N", tile_n).define("TILE_K", tile_k);
      kernel.define("WARPS_M", warps_m).define("WARPS_N", warps_n).define("THREADS", threads());
      kernel.define("PACK", pack(p)).define("ARCHITECTURE", target.device.sm);
      return Launch{kernel, static_cast<Index>(tiles(p)) * product.slices, threads(), product.arguments()};
    });
  }

 private:
  static int atom_k(const Problem& p) { return is_16_bit(p.type) ? 16 : 8; }
  static int staged_bytes(const Problem& p) { return is_blas_type(p.type) ? 8 : size_of(p.type); }
  static int pack(const Problem& p) { return kMaxAlignment / staged_bytes(p); }

  /// Multiply-adds a cycle on one multiprocessor.
  static double tensor_rate(const Problem& p, const DeviceInfo& device) {
    if (is_blas_type(p.type)) return device.sm == 90 ? 128 : 64;
    const double half_rate = device.sm == 90 ? 1300 : device.sm == 80 ? 1024 : 256;
    return p.type == Type::tf32 ? half_rate / 2 : half_rate;
  }

  int threads() const { return 32 * warps_m * warps_n; }
  double tiles(const Problem& p) const { return tile_count(p, tile_m, tile_n); }

  Index shared_bytes(const Problem& p) const {
    const auto elements = [&](int width, Slot slot) {
      return is_k_contiguous(p, slot) ? width * (tile_k | 8) : tile_k * (width + pack(p));
    };
    return Index{2} * (elements(tile_m, Slot::a) + elements(tile_n, Slot::b)) * staged_bytes(p);
  }

  int staging_registers(const Problem& p) const {
    return tile_k * (tile_m + tile_n) * size_of(p.type) / (4 * threads());
  }
  int registers(const Problem& p) const {
    const int words = is_blas_type(p.type) ? 2 : 1;
    const int fragments = (tile_m / warps_m + tile_n / warps_n) / 4;
    return words * (tile_m * tile_n / threads() + fragments) + staging_registers(p) + 40;
  }
  int residents(const Problem& p, const DeviceInfo& device) const {
    const Index by_registers = 64 * kKiB / (round_up(registers(p), 8) * threads());
    const Index by_memory = device.unit_shared_bytes / (shared_bytes(p) + kKiB);
    return static_cast<int>(std::clamp<Index>(std::min(by_registers, by_memory), 1, 16));
  }
};

}  // namespace

const Family* ptx_mma_family() { return FamilyOf<PtxMmaConfig>::instance(); }

}  // namespace tw
