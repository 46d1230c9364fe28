#include "families/cuda/hopper_tile.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tw {
namespace {

/// Registers that a consumer needs beside its sums.
constexpr int kHopperWorkingRegisters = 36;
constexpr int kOutBoxLines = 16;

/// wgmma's operand list, which inline assembly cannot build from a count.
void define_sum_lists(KernelSource& kernel, int count) {
  std::string registers;
  std::string each;
  for (int i = 0; i < count; ++i) {
    registers += fmt::format("{}%{}", i > 0 ? "," : "", i + 3);
    each += fmt::format("{}X({})", i > 0 ? "," : "", i);
  }
  kernel.define("SUM_REGISTERS", '"' + registers + '"').define("EACH_SUM(X)", each);
}

bool is_tma_aligned(const Problem& problem, Slot slot) {
  constexpr Index kStrideLimit = Index{1} << 40;
  return column_alignment(problem, slot) == kMaxAlignment &&
         problem.layout(slot).stride * size_of(type_of(problem, slot)) < kStrideLimit;
}

/// The whole of a matrix, with no box yet.
TensorMapArgument map_of(const Problem& problem, Slot slot) {
  const Extent extent = extent_of(problem, slot);
  const Layout& layout = problem.layout(slot);
  const int element = size_of(type_of(problem, slot));
  // A dimension of one still needs a valid stride.
  const Index column_bytes = round_up(layout.ld * element, kMaxAlignment);
  return {.view = {slot},
          .type = type_of(problem, slot),
          .sizes = {extent.rows, extent.columns, layout.stride != 0 ? problem.batch : 1},
          .stride_bytes = {column_bytes, layout.stride != 0 ? layout.stride * element : column_bytes}};
}

}  // namespace

bool is_tma_readable(const Problem& problem, Slot slot) {
  return is_tma_aligned(problem, slot) && (is_16_bit(problem.type) || is_k_contiguous(problem, slot));
}

bool has_wgmma(const Problem& problem, const DeviceInfo& device) {
  return device.backend == Backend::cuda && device.sm == 90 && is_product(problem) &&
         !is_blas_type(problem.type);
}

HopperKernel::HopperKernel(const HopperTile& tile, const Problem& problem, const DeviceInfo& device,
                           bool split_operands)
    : tile_(tile), problem_(problem), device_(device), split_operands_(split_operands) {}

bool HopperKernel::is_k_strided(bool columns) const {
  return !is_k_contiguous(problem_, columns == (tile_.swap != 0) ? Slot::a : Slot::b);
}

int HopperKernel::staged_extent(bool columns) const {
  const int extent = columns ? tile_.columns() : tile_.rows();
  return is_k_strided(columns) ? round_up(extent, 64) : extent;
}

int HopperKernel::out_boxes() const {
  const Problem& p = problem_;
  const bool possible = tile_.swap != 0 && tile_.slices == 1 && !p.indirect && is_tma_aligned(p, Slot::d) &&
                        p.m * size_of(p.out_type) % kMaxAlignment == 0;
  return possible ? tile_.out_boxes : 0;
}

int HopperKernel::patch_bytes() const {
  if (out_boxes() > 0) return out_boxes() * kOutBoxLines * kLineBytes;
  // Enough for either size of output; see `writer.cuh`.
  return tile_.swap != 0 ? 2560 : std::min<Index>(3072, 80 * round_up(tile_.columns(), 16));
}

int HopperKernel::epilogue_bytes() const {
  const int warps = 4 * tile_.warpgroups;
  const int inbox = (tile_.cluster_k - 1) * ceil_div(warps, tile_.cluster_k) * sum_registers() * 32 * 4;
  return 16 + warps * patch_bytes() + inbox;
}

int HopperKernel::stages() const {
  constexpr Index kMostStages = 16;
  const Index available = device_.unit_shared_bytes / tile_.resident - kKiB - epilogue_bytes();
  return std::min(available / (stage_bytes() + 16), kMostStages);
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

double HopperKernel::work_items() const {
  return 1.0 * ceil_div(problem_.m, tile_.tile_m * tile_.cluster_m) *
         ceil_div(problem_.n, tile_.tile_n * tile_.cluster_n) * problem_.batch * split_k().slices();
}

StreamK HopperKernel::stream_k() const {
  return {.tiles = static_cast<Index>(work_items()),
          .steps = ceil_div(problem_.k, tile_k()),
          .seats = seats(),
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
      !within(t.resident, 1, 4) || !within(t.out_boxes, 0, 4) || t.slices < 1 || !is_share(t.cluster_m) ||
      !is_share(t.cluster_n) || !within(t.cluster_k, 1, 4) || t.cluster() > 8 || !within(t.rows(), 64, 256) ||
      t.rows() % (64 * t.warpgroups) != 0 || !within(t.columns(), 8, 256)) {
    return false;
  }
  const int column_step = problem_.type == Type::i8 && t.columns() > 32 ? 16 : 8;
  // A block's share of a multicast tile is whole groups of eight lines.
  const bool shares_evenly = is_k_strided(true) || t.columns() % (8 * t.cluster_rows()) == 0;
  const int registers = sum_registers() + (promotes() ? t.columns() / 2 : 0) + kHopperWorkingRegisters;
  constexpr Index kLargest = Index{1} << 30;  // the kernel counts in 32 bits
  // The assembler wants room for one wgmma in the registers that a thread starts with.
  const bool assembles = t.warpgroups < 3 || t.columns() <= 192;
  return t.columns() % column_step == 0 && assembles && shares_evenly && registers <= register_budget() &&
         stages() >= 3 && std::max({problem_.m, problem_.n, problem_.k}) <= kLargest &&
         work_items() * t.cluster() <= kLargest && (t.slices == 1 || split_k().slices() > 1) &&
         (t.stream_k == 0 || (t.slices == 1 && t.cluster_k == 1 && stream_k().applies()));
}

bool HopperKernel::is_streamed(Slot slot) const {
  const Index readers = slot == Slot::a ? ceil_div(problem_.n, tile_.tile_n * tile_.cluster_n)
                                        : ceil_div(problem_.m, tile_.tile_m * tile_.cluster_m);
  const bool shared_by_batch = problem_.batch > 1 && problem_.layout(slot).stride == 0;
  return readers == 1 && !shared_by_batch &&
         span_of(problem_, slot) * size_of(problem_.type) > device_.cache_bytes / 4;
}

Index HopperKernel::cache_policy(Slot slot) const {
  // What PTX's `createpolicy.fractional` gives for the whole range.
  constexpr Index kEvictFirst = 0x12F0000000000000;
  constexpr Index kEvictNormal = 0x1000000000000000;
  return is_streamed(slot) ? kEvictFirst : kEvictNormal;
}

int HopperKernel::box_lines(Slot slot) const {
  const bool columns = (slot == Slot::a) == (tile_.swap != 0);
  const int shares = columns ? tile_.cluster_rows() : tile_.cluster_columns();
  if (is_k_strided(columns)) return tile_k() / shares;
  // Lines that are never filled feed only sums that are never stored.
  const Index present = std::min<Index>(staged_extent(columns), slot == Slot::a ? problem_.m : problem_.n);
  return shares == 1 ? present : round_up(ceil_div(present, shares), 8);
}

TensorMapArgument HopperKernel::tensor_map(Slot slot) const {
  TensorMapArgument map = map_of(problem_, slot);
  map.box = {tile_k(), box_lines(slot)};
  map.fetch_bytes = is_streamed(slot) && tile_.resident == 1 ? 256 : 128;
  return map;
}

TensorMapArgument HopperKernel::out_map() const {
  if (out_boxes() == 0) return tensor_map(Slot::a);  // never read
  TensorMapArgument map = map_of(problem_, Slot::d);
  map.box = {kLineBytes / size_of(problem_.out_type), kOutBoxLines};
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
      .define("SPLIT_OPERANDS", split_operands_)
      .define("STREAM_K", t.stream_k);
  kernel.define("OVERLAP", overlaps_epilogue(product.problem.out_type));
  kernel.define("OUT_ALIGNMENT", column_alignment(product.problem, Slot::d))
      .define("PATCH_BYTES", patch_bytes())
      .define("OUT_BOXES", out_boxes());
  define_sum_lists(kernel, t.columns() / 2);

  std::vector<Argument> arguments = product.arguments();
  arguments.insert(arguments.end(),
                   {std::max<Index>(1, t.band / (t.rows() * t.cluster_rows())), Index{box_lines(Slot::a)},
                    Index{box_lines(Slot::b)}, cache_policy(Slot::a), cache_policy(Slot::b),
                    tensor_map(Slot::a), tensor_map(Slot::b), out_map()});
  const bool persistent = t.cluster_k == 1;
  const Index jobs = t.stream_k != 0 ? stream_k().jobs() : static_cast<Index>(work_items());
  const Index clusters = persistent ? std::min(jobs, seats()) : jobs;
  return {.kernel = std::move(kernel),
          .blocks = clusters * t.cluster(),
          .threads = threads(),
          .arguments = std::move(arguments),
          .shared_bytes = stages() * (stage_bytes() + 16) + epilogue_bytes(),
          .cluster = t.cluster(),
          .persistent = persistent};
}

Plan HopperKernel::plan() const {
  if (tile_.stream_k != 0) return stream_k().plan(launch(whole_product(problem_)));
  return split_k().plan(device_, [this](const Product& product) { return launch(product); });
}

}  // namespace tw
