#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/gemm/families/cuda/stream_k.hpp"
#include "ops/gemm/families/fitted.hpp"
#include "ops/gemm/families/product.hpp"
#include "ops/gemm/families/sum_order.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// `mma.sync` fed by `cp.async`: any layout, alignment and form of batch.
struct MmaConfig {
  int tile_m = 128;
  int tile_n = 128;
  int tile_k = 16;
  int warps_m = 2;
  int warps_n = 4;
  int stages = 3;
  int f64_depth = 4;  ///< The K of one f64 instruction.
  int slices = 1;
  int stream_k = 0;

  static constexpr std::string_view kName = "mma";
  static constexpr Domain kDomain{.operations = gemm::kProducts,
                                  .types = kBlasTypes | Set{Type::f16, Type::bf16, Type::tf32},
                                  .features = kProductFeatures,
                                  .needs = {Capability::cuda_cpp, Capability::mma_sync}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<MmaConfig>>({{"tile_m", &MmaConfig::tile_m},
                                                {"tile_n", &MmaConfig::tile_n},
                                                {"tile_k", &MmaConfig::tile_k},
                                                {"warps_m", &MmaConfig::warps_m},
                                                {"warps_n", &MmaConfig::warps_n},
                                                {"stages", &MmaConfig::stages},
                                                {"f64_depth", &MmaConfig::f64_depth},
                                                {"slices", &MmaConfig::slices},
                                                {"stream_k", &MmaConfig::stream_k}});
  }

  static bool serves(const Problem& p, const DeviceInfo& device) {
    return p.k > 0 && (!is_blas_type(p.type) || device.can(Capability::f64_tensor_cores));
  }

  static std::vector<MmaConfig> space(const Problem& p, const Target& target) {
    constexpr auto kTiles = std::to_array<std::array<int, 4>>(
        {{128, 256, 2, 4}, {256, 128, 4, 2}, {128, 128, 2, 4}, {128, 128, 2, 2}, {128, 64, 2, 2},
         {128, 64, 4, 2},  {64, 128, 2, 4},  {64, 64, 2, 2},   {64, 64, 2, 4},   {128, 32, 4, 1},
         {32, 128, 1, 4},  {64, 32, 2, 2},   {32, 64, 2, 2},   {32, 32, 2, 2},   {128, 16, 4, 1},
         {16, 128, 1, 4},  {64, 16, 4, 1},   {32, 16, 2, 1},   {16, 32, 1, 2},   {16, 16, 1, 1},
         {64, 8, 4, 1},    {64, 8, 2, 1},    {128, 8, 4, 1},   {64, 48, 2, 2},   {48, 64, 1, 4},
         {96, 64, 2, 2},   {64, 96, 2, 2}});
    std::vector<MmaConfig> configs;
    for (const auto& [tile_m, tile_n, warps_m, warps_n] : kTiles) {
      if ((tile_m > 16 && tile_m >= 2 * p.m && tile_m > tile_n) ||
          (tile_n > 16 && tile_n >= 2 * p.n && tile_n > tile_m))
        continue;
      for (const int line_bytes : {64, 128, 256, 512}) {
        const int tile_k = line_bytes / size_of(p.type);
        const int stage_bytes = (tile_m + tile_n) * line_bytes;
        if (stage_bytes < 4 * kKiB || (line_bytes > 64 && tile_k >= 2 * p.k)) continue;
        for (const int depth : {4, 8}) {
          if (depth == 8 && !is_blas_type(p.type)) continue;
          MmaConfig config{tile_m,  tile_n,  tile_k,
                           warps_m, warps_n, p.k <= 2 * tile_k ? 2 : stage_bytes > 16 * kKiB ? 3 : 4,
                           depth};
          if (config.fits(p, target)) config.add_slicings(configs, p, target.device);
        }
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    const auto is_power = [](int value, int least, int most) {
      return value >= least && value <= most && std::has_single_bit(static_cast<unsigned>(value));
    };
    // GEMMT's order of tiles and the 16-bit fragments need powers of two.
    const auto is_side = [&](int side, int least) {
      return is_power(side, least, 256) ||
             (p.op == Op::gemm && is_blas_type(p.type) && side % 3 == 0 && is_power(side / 3, least, 32));
    };
    if (!is_power(warps_m, 1, 8) || !is_power(warps_n, 1, 8) || threads() > 512 ||
        !is_power(f64_depth, 4, 8) || !is_side(tile_m, 16 * warps_m) || !is_side(tile_n, 8 * warps_n) ||
        !is_power(tile_k, 2 * atom_k(p), 256) || stages < 2 || stages > 8 || slices < 1 || stream_k < 0 ||
        stream_k > 1) {
      return false;
    }
    if (p.batch_invariant && !keeps_sum_order(p)) return false;
    // With a single f64 accumulator, CUDA 13.0's assembler leaves out the wait between the last multiply of
    // one loop turn and the first of the next, and sums come out wrong.
    if (is_blas_type(p.type) && tile_m / warps_m * (tile_n / warps_n) < 2 * 16 * 8) return false;
    // Element-wise copies of a large stage are slow to run and slower to compile.
    const int narrowest = std::min(column_alignment(p, Slot::a), column_alignment(p, Slot::b));
    if (Index{tile_k} * (tile_m + tile_n) * size_of(p.type) > Index{32} * narrowest * threads()) return false;
    const SplitK split(p, slices, tile_k);
    if (resident(p, target.device) < 1 || split.scratch_bytes() > target.scratch_limit ||
        tiles(p) * split.slices() > 1.0 * kMaxSize || std::max(p.m, p.n) > kMaxSize - 256) {
      return false;
    }
    const StreamK stream = streamed(p, target.device);
    return stream_k == 0 ||
           (slices == 1 && stream.applies() && stream.scratch_bytes() <= target.scratch_limit);
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const SplitK split(p, slices, tile_k);
    const StreamK stream = streamed(p, device);
    const double blocks = stream_k != 0 ? stream.jobs() : tiles(p) * split.slices();
    const double per_unit = std::ceil(blocks / device.compute_units);
    const double together = std::min<double>(per_unit, resident(p, device));
    // Of the mean block.
    const double steps = ceil_div(split.slice_k(), tile_k) *
                         (stream_k != 0 ? stream.waves() / ceil_div(stream.tiles, stream.wave_size) : 1);

    // Cycles of one multiprocessor for one stage.
    const MmaConstants& fit = fitted.mma;
    const int element = size_of(p.type);
    const double stage_bytes = 1.0 * tile_k * (tile_m + tile_n) * element;
    const double rows = std::min<Index>(tile_m, p.m);
    const double columns = std::min<Index>(tile_n, p.n);
    const double fetched = tile_k * (rows + columns) * element;
    const double fragment_bytes = 1.0 * tile_k * (tile_m * warps_n + tile_n * warps_m) * element;
    const double tensor = 1.0 * tile_m * tile_n * tile_k / tensor_rate(p, device);
    const double widening = is_blas_type(p.type) && !is_double(p.type) ? fragment_bytes / 64 : 0;
    const double shared = (fragment_bytes + stage_bytes) / 128;
    const double work = std::max(shared, tensor * (f64_depth == 8 ? fit.deep_tensor_cost : fit.tensor_cost) +
                                             fit.widening_cost * widening + fit.shared_cost * shared);
    const double warps = together * threads() / 32;
    const double narrowest = std::min(column_alignment(p, Slot::a), column_alignment(p, Slot::b));
    const double step =
        smooth_maximum<4>({work * (1 + fit.stalled_warps / warps) / std::min(1.0, warps / 4),
                           fetched / std::min(fit.fetch_rate, narrowest * (narrowest < 4 ? 3 : 7)),
                           fit.latency_cycles / (stages - 1) / together});
    const double ahead = std::min<double>(stages - 1, steps);
    const double ends = (fit.end_cycles + stage_bytes * ahead / fit.first_fetch_rate +
                         rows * columns * size_of(p.out_type) / fit.write_rate) /
                        std::pow(together, fit.end_overlap);
    const double compute_us =
        (per_unit * overlapped_us(steps * step + ends, fit.block_cycles) + stream_k * together * ends) /
        (device.clock_ghz * 1e3);

    const double in_flight = std::min(blocks / device.compute_units, together) * ahead * fetched;
    const double stream_us = memory_us(device, bytes_of(p)) * fit.stream_cost *
                             smooth_maximum<4>({1, fit.bytes_in_flight / in_flight});
    return launch_us(device) + overlapped_us(compute_us, stream_us) +
           (stream_k != 0 ? stream.estimate(device) : split.estimate(device));
  }

  Plan plan(const Problem& p, const Target& target) const {
    if (stream_k != 0) {
      const StreamK stream = streamed(p, target.device);
      return stream.plan(launch(whole_product(p), stream.jobs(), target.device));
    }
    return SplitK(p, slices, tile_k).plan(target.device, [&](const Product& product) {
      return launch(product, static_cast<Index>(tiles(p)) * product.slices, target.device);
    });
  }

 private:
  Launch launch(const Product& product, Index blocks, const DeviceInfo& device) const {
    const Problem& p = product.problem;
    KernelSource kernel = product.kernel("cuda/mma/gemm.cu", "mma_gemm");
    kernel.define("TILE_M", tile_m).define("TILE_N", tile_n).define("TILE_K", tile_k);
    kernel.define("WARPS_M", warps_m).define("WARPS_N", warps_n).define("F64_DEPTH", f64_depth);
    kernel.define("STAGES", stages)
        .define("STREAM_K", stream_k)
        .define("BLOCKS_PER_UNIT", resident(p, device));
    kernel.define("A_ALIGNMENT", column_alignment(p, Slot::a));
    kernel.define("B_ALIGNMENT", column_alignment(p, Slot::b));
    return {.kernel = kernel,
            .blocks = blocks,
            .threads = threads(),
            .arguments = product.arguments(),
            .shared_bytes = shared_bytes(p)};
  }

  bool keeps_sum_order(const Problem& p) const {
    return slices == 1 && stream_k == 0 && f64_depth == 4 &&
           pads_as(p, tile_k, std::max(8, 64 / size_of(p.type)));
  }

  StreamK streamed(const Problem& p, const DeviceInfo& device) const {
    return {.tiles = static_cast<Index>(tiles(p)),
            .steps = ceil_div(p.k, tile_k),
            .wave_size = Index{device.compute_units} * resident(p, device),
            .warps = threads() / 32,
            .tile_bytes = Index{4} * tile_m * tile_n * words_of_a_sum(p)};
  }

  static int words_of_a_sum(const Problem& p) {
    return (is_blas_type(p.type) ? 2 : 1) * (is_complex(p.type) ? 2 : 1);
  }
  int threads() const { return 32 * warps_m * warps_n; }
  double tiles(const Problem& p) const { return tile_count(p, tile_m, tile_n); }
  int atom_k(const Problem& p) const { return is_16_bit(p.type) ? 16 : p.type == Type::tf32 ? 8 : f64_depth; }

  /// Multiply-adds a cycle on one multiprocessor.
  static double tensor_rate(const Problem& p, const DeviceInfo& device) {
    if (is_blas_type(p.type)) return (device.sm == 90 ? 128.0 : 64.0) / (is_complex(p.type) ? 4 : 1);
    const double half_rate = device.sm == 90 ? 1300 : device.sm == 80 ? 1024 : 256;
    return p.type == Type::tf32 ? half_rate / 2 : half_rate;
  }

  Index shared_bytes(const Problem& p) const {
    const int element = size_of(p.type);
    const auto tile_bytes = [&](int extent, bool along_k) {
      const int run_bytes = (along_k ? tile_k : extent) * element;
      const int read_bytes = element == 2 ? 16 : along_k ? 4 * element : 32;
      return (along_k ? extent : tile_k) * (run_bytes | read_bytes);
    };
    return stages * (tile_bytes(tile_m, is_k_contiguous(p, Slot::a)) +
                     tile_bytes(tile_n, is_k_contiguous(p, Slot::b)));
  }

  /// Blocks that fit on a multiprocessor; 0 where not even one does.
  int resident(const Problem& p, const DeviceInfo& device) const {
    const int words = words_of_a_sum(p);
    const int sums = tile_m * tile_n / threads() * words;
    const int fragment =
        (tile_m / warps_m + tile_n / warps_n) * atom_k(p) * words / (is_16_bit(p.type) ? 64 : 32);
    const int registers = sums + std::max(fragment + 56, 2 * fragment + 30);
    if (registers > 255 || shared_bytes(p) > device.shared_bytes) return 0;
    const Index by_registers = 64 * kKiB / (round_up(registers, 8) * threads());
    return std::min({by_registers, device.unit_shared_bytes / (shared_bytes(p) + kKiB), Index{8}});
  }

  void add_slicings(std::vector<MmaConfig>& configs, const Problem& p, const DeviceInfo& device) {
    configs.push_back(*this);
    if (p.k >= 16 * tile_k) configs.emplace_back(*this).stream_k = 1;
    for (int per_unit = 1; per_unit <= resident(p, device); per_unit += 1 + per_unit / 4) {
      const Index wanted =
          std::min(static_cast<Index>(per_unit * device.compute_units / tiles(p)), p.k / (4 * tile_k));
      const int possible = SplitK(p, wanted, tile_k).slices();
      if (possible <= slices) continue;
      slices = possible;
      configs.push_back(*this);
    }
  }
};

}  // namespace

const Family* mma_family() { return FamilyOf<MmaConfig>::instance(); }

}  // namespace tw
