#include <algorithm>
#include <numeric>
#include <set>

#include "ops/gemm/families/fitted.hpp"
#include "ops/gemm/families/portable/bank_padding.hpp"
#include "ops/gemm/families/product.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// Many tiny products a block, with their sizes compiled in.
struct TinyConfig {
  int thread_m = 4;  ///< A thread's share of one result.
  int thread_n = 4;
  int threads = 128;  ///< At most; the block takes as many whole products as they can hold.

  static constexpr std::string_view kName = "tiny";
  static constexpr Domain kDomain{.operations = gemm::kProducts,
                                  .types = kInputTypes,
                                  .features = kProductFeatures,
                                  .needs = {Capability::gpu}};
  static constexpr auto parameters() {
    return std::to_array<Parameter<TinyConfig>>({{"thread_m", &TinyConfig::thread_m},
                                                 {"thread_n", &TinyConfig::thread_n},
                                                 {"threads", &TinyConfig::threads}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    // Each size is a kernel of its own, which only a batch repays.
    constexpr Index kLargestSide = 64;
    constexpr Index kSmallestBatch = 32;
    return p.k > 0 && p.batch >= kSmallestBatch && std::max({p.m, p.n, p.k}) <= kLargestSide;
  }

  static std::vector<TinyConfig> space(const Problem& p, const Target& /*target*/) {
    const auto shares = [](Index size) {
      std::set<int> even;
      for (const int most : {1, 2, 3, 4, 6}) even.insert(ceil_div(size, ceil_div(size, most)));
      return even;
    };
    std::vector<TinyConfig> configs;
    for (const int rows : shares(p.m)) {
      for (const int columns : shares(p.n)) {
        for (const int threads : {64, 128, 256}) configs.push_back({rows, columns, threads});
      }
    }
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    if (thread_m < 1 || thread_m > 8 || thread_n < 1 || thread_n > 8 || threads < 32 || threads % 32 != 0 ||
        threads > target.device.max_block_threads || group(p) == 0) {
      return false;
    }
    constexpr Index kStaticSharedLimit = 48 * kKiB;
    constexpr Index kMostBytesInRegisters = 320;
    return shared_bytes(p) <= std::min(target.device.shared_bytes, kStaticSharedLimit) &&
           operand_bytes(p) <= kMostBytesInRegisters * block_threads(p) &&
           thread_m * thread_n * size_of(accumulator_of(p.type)) <= kMostBytesInRegisters;
  }

  double estimate(const Problem& p, const Target& target) const {
    const DeviceInfo& device = target.device;
    const double blocks = ceil_div(ceil_div(p.batch, group(p)), device.compute_units);
    const TinyConstants& fit = fitted.tiny;
    const double cycle_us = 1e-3 / device.clock_ghz;
    const double arithmetic_us =
        1.0 * block_threads(p) * thread_m * thread_n * p.k / scalar_rate(device, p.type);
    const double warp_cycles =
        p.k * (thread_m * padding(p, Slot::a).cycles + thread_n * padding(p, Slot::b).cycles) +
        thread_m * thread_n * padding(p, Slot::d).cycles;
    const double shared_us = (block_threads(p) / 32.0 * warp_cycles + operand_bytes(p) / 128.0) * cycle_us;
    const double gathered =
        (moves_in_chunks(p, Slot::a) ? 0 : p.m * p.k) + (moves_in_chunks(p, Slot::b) ? 0 : p.n * p.k);
    const double written = p.m * p.n * (is_dense(p, Slot::d) ? 1 : 1.5);
    const double moving_us =
        group(p) * (gathered * fit.gather_cycles + written * fit.moving_cycles) * cycle_us;
    const Index sum_bytes = Index{thread_m + 1} * (thread_n + 1) * size_of(accumulator_of(p.type));
    const Index registers = 28 + std::max(sum_bytes, operand_bytes(p) / block_threads(p)) / 4;
    const double resident = std::min({device.unit_shared_bytes / (shared_bytes(p) + kKiB),
                                      64 * kKiB / registers / block_threads(p), Index{32}});
    const double warps = std::max(resident, 1.0) * block_threads(p) / 32;
    const double in_flight = std::max(resident, 1.0) * operand_bytes(p) / fit.bytes_in_flight;
    const double stream_us = memory_us(device, bytes_of(p)) *
                             (fit.stream_cost + block_threads(p) * fit.thread_cost) *
                             smooth_maximum<4>({1, 1 / std::sqrt(in_flight)});
    const double work_us = (fit.arithmetic_cost * arithmetic_us + fit.shared_cost * shared_us + moving_us) *
                           (1 + fit.stalled_warps / warps);
    const double life_us = fit.start_us + thread_m * thread_n * (fit.result_us + p.k * fit.product_us);
    return launch_us(device) +
           smooth_maximum<4>(
               {blocks * work_us, std::ceil(blocks / std::max(resident, 1.0)) * life_us, stream_us});
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    const Product product = whole_product(p);
    KernelSource kernel = product.kernel("portable/tiny.cl", "tiny_gemm");
    kernel.define("M", p.m)
        .define("N", p.n)
        .define("K", p.k)
        .define("THREAD_M", thread_m)
        .define("THREAD_N", thread_n);
    kernel.define("GROUP", group(p))
        .define("THREADS", block_threads(p))
        .define("SHARED_CHUNKS", shared_bytes(p) / 16);
    for (const auto& [slot, letter] : {std::pair{Slot::a, "A"}, {Slot::b, "B"}, {Slot::d, "D"}}) {
      const BankPadding padded = padding(p, slot);
      kernel.define(letter + std::string("_PITCH"), padded.pitch)
          .define(letter + std::string("_SIZE"), padded.size);
    }
    kernel.define("A_DENSE", moves_in_chunks(p, Slot::a)).define("B_DENSE", moves_in_chunks(p, Slot::b));
    kernel.define("D_DENSE", p.op == Op::gemm && is_dense(p, Slot::c) && is_dense(p, Slot::d));
    return {{Launch{kernel, ceil_div(p.batch, group(p)), block_threads(p), product.arguments()}}};
  }

 private:
  Index threads_each(const Problem& p) const { return ceil_div(p.m, thread_m) * ceil_div(p.n, thread_n); }
  int block_threads(const Problem& p) const { return round_up(group(p) * threads_each(p), 32); }

  /// Products a block; where it can be, a number whose operands are whole 16-byte chunks.
  Index group(const Problem& p) const {
    const Index most = threads / threads_each(p);
    const Index step = kMaxAlignment / alignment_of(std::gcd(p.m, p.n) * p.k * size_of(p.type));
    return most >= step ? round_down(most, step) : most;
  }

  static bool is_dense(const Problem& p, Slot slot) {
    const Extent extent = extent_of(p, slot);
    const Layout& layout = p.layout(slot);
    return !p.indirect && layout.ld == extent.rows && layout.stride == extent.rows * extent.columns;
  }

  bool moves_in_chunks(const Problem& p, Slot slot) const {
    const Layout& layout = p.layout(slot);
    return is_dense(p, slot) && layout.alignment == kMaxAlignment &&
           alignment_of(group(p) * layout.stride * size_of(p.type)) == kMaxAlignment;
  }

  BankPadding padding(const Problem& p, Slot slot) const {
    BankPattern pattern{extent_of(p, slot), size_of(p.type), ceil_div(p.m, thread_m),
                        ceil_div(p.n, thread_n)};
    if (slot == Slot::d) {
      pattern.element_bytes = size_of(accumulator_of(p.type));
      pattern.m_role = BankPattern::row;
      pattern.n_role = BankPattern::column;
    } else {
      (slot == Slot::a ? pattern.m_role : pattern.n_role) =
          is_k_contiguous(p, slot) ? BankPattern::column : BankPattern::row;
      pattern.in_chunks = moves_in_chunks(p, slot);
    }
    return best_padding(pattern);
  }

  Index operand_bytes(const Problem& p) const { return group(p) * (p.m + p.n) * p.k * size_of(p.type); }

  Index shared_bytes(const Problem& p) const {
    const auto tiles = [&](Slot slot) {
      return round_up(group(p) * padding(p, slot).size * size_of(p.type), kMaxAlignment);
    };
    const Index results =
        round_up(group(p) * padding(p, Slot::d).size * size_of(accumulator_of(p.type)), kMaxAlignment);
    return std::max(tiles(Slot::a) + tiles(Slot::b), results);
  }
};

}  // namespace

const Family* tiny_family() { return FamilyOf<TinyConfig>::instance(); }

}  // namespace tw
