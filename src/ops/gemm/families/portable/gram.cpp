#include <algorithm>
#include <bit>

#include "ops/gemm/families/product.hpp"
#include "ops/gemm/kernels/gram_layout.h"
#include "plan/children.hpp"
#include "plan/parameters.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// Blocks and panels start at multiples of this, which keeps their views aligned and their tiles whole.
constexpr Index kGramStep = 128;

/// Where the lower triangle of a Gram product waits for `kernels/portable/both_triangles.cl`. Each element
/// of D is rounded to the output type once, as in any GEMM.
class GramSums {
 public:
  GramSums(const Problem& p, Index scratch_limit) : p_(p), panel_width_(p.n) {
    if (lie_in_d()) return;
    // An eighth of the scratch stays free for the children.
    const Index room = round_down(scratch_limit - scratch_limit / 8, kScratchAlignment);
    const Index widest = room / size_of(type()) / scratch_ld() / p.batch;
    if (widest < p.n) panel_width_ = round_down(widest, kGramStep);
  }

  bool is_hermitian() const { return p_.trans_a == Trans::c || p_.trans_b == Trans::c; }
  /// Whether D is symmetric for any alpha, so that the children write its lower triangle as it is to stay.
  bool are_finished() const {
    return !p_.reads_c && !p_.bias && p_.activation == Activation::none && !is_hermitian();
  }
  Type type() const { return are_finished() ? p_.out_type : accumulator_of(p_.type); }

  /// The columns that are worked on at a time; 0 where scratch holds too few.
  Index panel_width() const { return panel_width_; }
  Index scratch_bytes() const { return lie_in_d() ? 0 : layout().stride * p_.batch * size_of(type()); }
  Layout layout() const { return lie_in_d() ? p_.d : Layout{scratch_ld(), scratch_ld() * panel_width_}; }
  /// In scratch, each panel's first element on the diagonal comes first.
  View at(Index row, Index column) const {
    if (lie_in_d()) return view_at(p_, Slot::d, row, column);
    const Index first = round_down(column, panel_width_);
    return {Slot::scratch, (row - first + (column - first) * scratch_ld()) * size_of(type())};
  }

 private:
  /// C may be D, so a product that reads C must leave D alone until its sums are complete.
  bool lie_in_d() const { return !p_.reads_c && type() == p_.out_type; }
  Index scratch_ld() const { return round_up(p_.n, kMaxAlignment); }

  const Problem& p_;
  Index panel_width_;
};

/// Equal blocks of the product, each `step` rows and columns further along the diagonal than the last.
struct GramBlocks {
  Op op = Op::gemm;
  Index row = 0;
  Index column = 0;
  Index m = 0;
  Index n = 0;
  Index count = 1;
  Index step = 0;
};

/// A matrix times its own transpose: children compute the lower triangle, and one more kernel writes both.
/// The fastest kernels of some devices cannot keep to a triangle, so it may be cut into GEMMs.
struct GramConfig {
  int halvings = 0;  ///< How often each triangle is cut into a rectangle and two triangles of half its order.
  int squares = 0;   ///< The triangles that remain are computed as whole squares, by GEMM and not GEMMT.

  static constexpr std::string_view kName = "gram";
  static constexpr Domain kDomain{
      .operations = {Op::gemm}, .types = kInputTypes, .features = kProductFeatures};
  static constexpr auto parameters() {
    return std::to_array<Parameter<GramConfig>>(
        {{"halvings", &GramConfig::halvings}, {"squares", &GramConfig::squares}});
  }

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) { return p.gram && p.n >= 16; }

  static std::vector<GramConfig> space(const Problem& p, const Target& /*target*/) {
    std::vector<GramConfig> configs = {{}};
    for (int halvings = 1; halvings <= kMostHalvings && p.n >= kGramStep << halvings; ++halvings)
      configs.insert(configs.end(), {{halvings, 1}, {halvings, 0}});
    return configs;
  }

  bool fits(const Problem& p, const Target& target) const {
    constexpr Index kMostPanels = 64;
    const GramSums sums(p, target.scratch_limit);
    const Index width = sums.panel_width();
    const Index tile = tile_of(sums);
    return halvings <= kMostHalvings && squares <= 1 && width > 0 && ceil_div(p.n, width) <= kMostPanels &&
           1.0 * ceil_div(p.n, tile) * ceil_div(width, tile) * p.batch <= 1.0 * kMaxSize &&
           tile * (tile + 1) * size_of(sums.type()) <= target.device.shared_bytes;
  }

  double estimate(const Problem& p, const Target& target) const {
    constexpr double kCpuCyclesPerElement = 4;
    const DeviceInfo& device = target.device;
    const GramSums sums(p, target.scratch_limit);
    const double elements = 1.0 * p.n * p.n * p.batch;
    const double passes = sums.are_finished() ? 0.5 : p.reads_c ? 2 : 1;
    const double bytes = elements * (0.5 * size_of(sums.type()) + passes * size_of(p.out_type));
    const double cycles = device.is_cpu ? elements * passes * kCpuCyclesPerElement / device.compute_units : 0;
    return estimate_children(plan(p, target), target) +
           ceil_div(p.n, sums.panel_width()) * launch_us(device) + memory_us(device, bytes) +
           cycles / (device.clock_ghz * 1e3);
  }

  Plan plan(const Problem& p, const Target& target) const {
    const GramSums sums(p, target.scratch_limit);
    Plan plan;
    plan.reserve(sums.scratch_bytes());
    for (Index first = 0; first < p.n; first += sums.panel_width()) {
      const Index width = std::min(sums.panel_width(), p.n - first);
      for (const GramBlocks& blocks : blocks_of_panel(first, width, p.n)) add_children(plan, p, sums, blocks);
      plan.steps.emplace_back(can_mirror_widely(p, sums, target.device)
                                  ? mirror_16_bit(p)
                                  : both_triangles(p, sums, first, width, target.device));
    }
    return plan;
  }

 private:
  static constexpr int kMostHalvings = 4;

  static Index tile_of(const GramSums& sums) { return size_of(sums.type()) == 2 ? 64 : 32; }

  /// They cover the panel from the diagonal down. Some are empty.
  std::vector<GramBlocks> blocks_of_panel(Index first, Index width, Index n) const {
    const Index end = first + width;
    const Index least = std::min(width, round_up(ceil_div(width, Index{1} << halvings), kGramStep));
    const Op on_diagonal = squares != 0 ? Op::gemm : Op::gemmt;
    const Index rest = width % least;
    std::vector<GramBlocks> blocks = {{on_diagonal, first, first, least, least, width / least, least},
                                      {on_diagonal, end - rest, end - rest, rest, rest}};
    for (Index size = least; size < width; size *= 2) {
      const Index ragged = end - width % (2 * size);
      blocks.push_back({Op::gemm, first + size, first, size, size, width / (2 * size), 2 * size});
      blocks.push_back({Op::gemm, ragged + size, ragged, std::max<Index>(end - ragged - size, 0), size});
    }
    blocks.push_back({Op::gemm, end, first, n - end, width});
    return blocks;
  }

  /// The blocks of a single product become one batch, since one alone may not fill the device.
  static void add_children(Plan& plan, const Problem& p, const GramSums& sums, const GramBlocks& blocks) {
    if (blocks.m == 0 || blocks.count == 0) return;
    const bool is_folded = p.batch == 1 && !p.indirect;
    const Index line = p.trans_a == Trans::n ? 1 : p.a.ld;  // from one row of op(A) to the next
    Problem problem{.op = blocks.op,
                    .type = p.type,
                    .out_type = sums.type(),
                    .trans_a = p.trans_a,
                    .trans_b = p.trans_b,
                    .m = blocks.m,
                    .n = blocks.n,
                    .k = p.k,
                    .batch = is_folded ? blocks.count : p.batch,
                    .a = p.a,
                    .b = p.b,
                    .c = sums.layout(),
                    .math = p.math};
    if (is_folded) {
      problem.a.stride = problem.b.stride = blocks.step * line;
      problem.c.stride = blocks.step * (problem.c.ld + 1);
    }
    for (Index i = 0; i < (is_folded ? 1 : blocks.count); ++i) {
      const Index row = blocks.row + i * blocks.step;
      const Index column = blocks.column + i * blocks.step;
      plan.add_child(p, {.problem = problem,
                         .a = {Slot::a, row * line * size_of(p.type)},
                         .b = {Slot::b, column * line * size_of(p.type)},
                         .c = sums.at(row, column),
                         .d = sums.at(row, column),
                         .alpha = sums.are_finished() ? alpha_argument(p) : constant_argument(p, 1),
                         .beta = constant_argument(p, 0)});
    }
  }

  static bool can_mirror_widely(const Problem& p, const GramSums& sums, const DeviceInfo& device) {
    return sums.are_finished() && is_16_bit(p.out_type) && column_alignment(p, Slot::d) == kMaxAlignment &&
           !device.is_cpu && device.max_block_threads >= MIRROR_SQUARES * MIRROR_SQUARES;
  }

  static Launch mirror_16_bit(const Problem& p) {
    const Index tiles = ceil_div(p.n, Index{8} * MIRROR_SQUARES);
    return {{"portable/mirror_16_bit.cl", "mirror_16_bit"},
            tiles * tiles * p.batch,
            MIRROR_SQUARES * MIRROR_SQUARES,
            KernelArguments<void(MIRROR_PARAMETERS)>::of(matrix_argument(p, Slot::d), p.n)};
  }

  static Launch both_triangles(const Problem& p, const GramSums& sums, Index first, Index width,
                               const DeviceInfo& device) {
    const Index tile = tile_of(sums);
    const auto threads = static_cast<int>(
        device.is_cpu ? 1 : std::bit_floor<unsigned>(std::min(256, device.max_block_threads)));
    Launch launch{.kernel = epilogue_kernel(p, "portable/both_triangles.cl", "both_triangles"),
                  .blocks = ceil_div(p.n - first, tile) * ceil_div(width, tile) * p.batch,
                  .threads = threads,
                  .arguments = KernelArguments<void(BOTH_TRIANGLES_PARAMETERS)>::of(
                      alpha_argument(p), beta_argument(p), matrix_argument(p, Slot::c),
                      matrix_argument(p, Slot::d), {{Slot::bias}}, {{Slot::scale_a}}, {{Slot::scale_b}},
                      {sums.at(first, first), sums.layout().ld, sums.layout().stride}, p.n, first, width)};
    launch.kernel.define("TILE", tile).define("THREADS", threads);
    launch.kernel.define("HERMITIAN", sums.is_hermitian()).define("IS_FINISHED", sums.are_finished());
    launch.kernel.define("HAS_SCALES", Index{0});  // the children have applied them
    return launch;
  }
};

}  // namespace

const Family* gram_family() { return FamilyOf<GramConfig>::instance(); }

}  // namespace tw
