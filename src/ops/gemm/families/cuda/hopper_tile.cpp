#include "ops/gemm/families/cuda/hopper_tile.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tw {
namespace {

/// Registers that a consumer needs beside its sums.
constexpr int kHopperWorkingRegisters = 36;
/// For a row block's fragments of three parts.
constexpr int kPartRegisters = 12;
constexpr int kOutBoxLines = 16;

/// wgmma's operand list, which inline assembly cannot build from a count.
void define_sum_lists(KernelSource& kernel, int first, int count) {
  std::string registers;
  std::string each;
  for (int i = 0; i < count; ++i) {
    registers += fmt::format("{}%{}", i > 0 ? "," : "", first + i);
    each += fmt::format("{}X({})", i > 0 ? "," : "", i);
  }
  kernel.define("SUM_REGISTERS", '"' + registers + '"').define("EACH_SUM(X)", each);
}

}  // namespace

bool is_tma_readable(const Problem& problem, Slot slot) {
  return is_tma_aligned(problem, slot) && (is_16_bit(problem.type) || is_k_contiguous(problem, slot));
}

HopperKernel::HopperKernel(const HopperTile& tile, const Problem& problem, const DeviceInfo& device,
                           Variant variant, const Problem* unsplit)
    : tile_(tile),
      problem_(problem),
      device_(device),
      ring_{problem,        device,         tile.tile_m,   tile.tile_n,
            tile.cluster_m, tile.cluster_n, tile.resident, unsplit},
      variant_(variant) {}

bool HopperKernel::is_k_strided(bool columns) const {
  return !is_k_contiguous(problem_, columns == (tile_.swap != 0) ? Slot::a : Slot::b);
}

int HopperKernel::out_boxes() const {
  const Problem& p = problem_;
  const bool possible = tile_.swap != 0 && tile_.slices == 1 && !p.indirect && is_tma_aligned(p, Slot::d) &&
                        p.m * size_of(p.out_type) % kMaxAlignment == 0;
  return possible ? tile_.out_boxes : 0;
}

int HopperKernel::c_stages() const {
  const Problem& p = problem_;
  const bool is_one_tensor = !p.indirect && (p.batch == 1 || p.c.stride != 0) && is_tma_aligned(p, Slot::c);
  if (tile_.c_pairs == 0 || tile_.slices > 1 || !p.reads_c || !is_one_tensor) return 0;
  const Index panels = ceil_div(tile_.tile_m * size_of(p.out_type), kLineBytes);
  const auto needed = static_cast<int>(ceil_div(panels, ring_.stage_bytes() / (tile_.tile_n * kLineBytes)));
  return needed <= stages() ? needed : 0;
}

int HopperKernel::c_bytes() const {
  const Problem& p = problem_;
  if (tile_.c_pairs == 0 || tile_.slices > 1 || c_stages() > 0) return 0;
  const int element = size_of(p.out_type);
  return tile_.swap == 0 ? element
                         : std::min({column_alignment(p, Slot::c), alignment_of(p.m * element), 2 * element});
}

int HopperKernel::staging_bytes() const {
  if (out_boxes() > 0) return out_boxes() * kOutBoxLines * kLineBytes;
  // Enough for either size of output; see `writer.cuh`.
  return tile_.swap != 0 ? 2560 : std::min<Index>(3072, 80 * round_up(tile_.columns(), 16));
}

int HopperKernel::epilogue_bytes() const {
  const int warps = 4 * tile_.warpgroups;
  const int inbox = (tile_.cluster_k - 1) * ceil_div(warps, tile_.cluster_k) * sum_registers() * 32 * 4;
  return 16 + warps * staging_bytes() + inbox;
}

int HopperKernel::register_budget() const {
  if (rebalances_registers()) return tile_.warpgroups == 2 ? 240 : 160;
  // Each quarter of a multiprocessor has 512 registers a lane for its warps.
  return std::min<Index>(255, round_down(512 / ceil_div(tile_.resident * threads() / 32, 4), 8));
}

bool HopperKernel::overlaps_epilogue(Type out_type) const {
  const int waiting = sum_registers() * size_of(out_type) / 4;
  return !promotes() && tile_.cluster_k == 1 &&
         sum_registers() + waiting + kHopperWorkingRegisters + 8 <= register_budget();
}

StreamK HopperKernel::stream_k() const {
  return {.tiles = static_cast<Index>(work_items()),
          .steps = ceil_div(problem_.k, tile_k()),
          .wave_size = wave_size(),
          .warps = Index{4} * tile_.warpgroups * tile_.cluster(),
          .tile_bytes = Index{4} * tile_.tile_m * tile_.tile_n * tile_.cluster()};
}

Index HopperKernel::scratch_bytes() const {
  return tile_.stream_k != 0 ? stream_k().scratch_bytes() : split_k().scratch_bytes();
}

bool HopperKernel::fits() const {
  const HopperTile& t = tile_;
  const auto within = [](Index value, Index least, Index most) { return value >= least && value <= most; };
  const auto is_share = [](int blocks) { return blocks == 1 || blocks == 2 || blocks == 4; };
  if (!within(t.swap, 0, 1) || !within(t.stream_k, 0, 1) || !within(t.warpgroups, 1, 3) ||
      !within(t.resident, 1, 4) || !within(t.out_boxes, 0, 4) || !within(t.c_pairs, 0, 1) || t.slices < 1 ||
      !is_share(t.cluster_m) || !is_share(t.cluster_n) || !within(t.cluster_k, 1, 4) || t.cluster() > 8 ||
      !within(t.rows(), 64, 256) || t.rows() % (64 * t.warpgroups) != 0 || !within(t.columns(), 8, 256)) {
    return false;
  }
  if (problem_.batch_invariant && (t.slices != 1 || t.cluster_k != 1 || t.stream_k != 0)) return false;
  const int column_step = problem_.type == Type::i8 && t.columns() > 32 ? 16 : 8;
  const int registers = sum_registers() + (promotes() ? t.columns() / 2 : 0) +
                        (splits_x() ? kPartRegisters : 0) + kHopperWorkingRegisters;
  // The assembler wants room for one wgmma in the registers that a thread starts with.
  const bool assembles = t.warpgroups < 3 || t.columns() <= 192;
  return t.columns() % column_step == 0 && assembles && registers <= register_budget() && stages() >= 3 &&
         ring_.fits(split_k().slices() * t.cluster_k) && (t.slices == 1 || split_k().slices() > 1) &&
         (t.stream_k == 0 || (t.slices == 1 && t.cluster_k == 1 && stream_k().applies()));
}

TensorMapArgument HopperKernel::out_map() const {
  if (out_boxes() == 0) return ring_.tensor_map(Slot::a);  // never read
  TensorMapArgument map = tensor_map_of(problem_, Slot::d);
  map.box = {kLineBytes / size_of(problem_.out_type), kOutBoxLines};
  return map;
}

TensorMapArgument HopperKernel::c_map() const {
  TensorMapArgument map = tensor_map_of(problem_, Slot::c);
  map.box = {kLineBytes / size_of(problem_.out_type), tile_.tile_n};
  return map;
}

Launch HopperKernel::launch(const Product& product) const {
  const HopperTile& t = tile_;
  KernelSource kernel = product.kernel("cuda/hopper/gemm.cu", "hopper_gemm");
  kernel.define("SWAP", t.swap).define("TILE_ROWS", t.rows()).define("TILE_COLUMNS", t.columns());
  kernel.define("X_K_STRIDED", is_k_strided(false)).define("Y_K_STRIDED", is_k_strided(true));
  kernel.define("CLUSTER_ROWS", t.cluster_rows()).define("CLUSTER_COLUMNS", t.cluster_columns());
  kernel.define("CLUSTER_K", t.cluster_k).define("WARPGROUPS", t.warpgroups).define("STAGES", stages());
  kernel.define("BLOCKS_PER_UNIT", t.resident).define("PRODUCER_REGISTERS", t.warpgroups == 2 ? 24 : 32);
  kernel.define("CONSUMER_REGISTERS", rebalances_registers() ? register_budget() : 0);
  kernel.define("PROMOTE", promotes())
      .define("SPLIT_OPERANDS", has_split_operands())
      .define("SPLITS_X", splits_x())
      .define("MIRRORS", variant_ == Variant::mirrored)
      .define("STREAM_K", t.stream_k);
  kernel.define("OVERLAP", overlaps_epilogue(product.problem.out_type));
  kernel.define("OUT_ALIGNMENT", column_alignment(product.problem, Slot::d))
      .define("STAGING_BYTES", staging_bytes())
      .define("OUT_BOXES", out_boxes())
      .define("C_STAGES", c_stages())
      .define("C_BYTES", c_bytes());
  define_sum_lists(kernel, splits_x() ? 6 : 3, t.columns() / 2);

  std::vector<Argument> arguments = product.arguments();
  arguments.emplace_back(std::max<Index>(1, t.band / (t.rows() * t.cluster_rows())));
  std::ranges::move(ring_.arguments(), std::back_inserter(arguments));
  arguments.emplace_back(out_map());
  if (c_stages() > 0) arguments.emplace_back(c_map());
  // A persistent block goes through K backwards in every other tile.
  const bool persistent = t.cluster_k == 1 && !problem_.batch_invariant;
  const Index jobs = t.stream_k != 0 ? stream_k().jobs() : static_cast<Index>(work_items());
  const Index clusters = persistent ? std::min(jobs, wave_size()) : jobs;
  return {.kernel = std::move(kernel),
          .blocks = clusters * t.cluster(),
          .threads = threads(),
          .arguments = std::move(arguments),
          .shared_bytes = stages() * ring_.stage_bytes() + epilogue_bytes(),
          .cluster = t.cluster(),
          .persistent = persistent};
}

Plan HopperKernel::plan() const {
  if (tile_.stream_k != 0) return stream_k().plan(launch(whole_product(problem_)));
  return split_k().plan(device_, [this](const Product& product) { return launch(product); });
}

}  // namespace tw
