#include "ops/vector/families/view.hpp"

#include <algorithm>
#include <bit>

namespace tw::vector {
namespace {

/// As `kernels/portable/vector/view.h` has them.
enum ViewOption : std::uint8_t {
  kRows = 1,
  kColumns = 2,
  kConjugateRows = 4,
  kConjugateColumns = 8,
  kUnitDiagonal = 16,
  kRealDiagonal = 32
};

Index view_options(const Problem& p) {
  const bool is_hermitian = structure_of(p.op) == Structure::hermitian;
  const Index diagonal = is_hermitian ? kRealDiagonal : p.diag == Diag::unit ? kUnitDiagonal : 0;
  if (is_mirrored(p.op) || kUpdates.contains(p.op)) {
    // An update conjugates the vector that runs along the rows' index, or along the columns'.
    const bool mirror_conjugates = is_hermitian || p.op == Op::gerc;
    return diagonal | kRows | kColumns | (p.conjugated ? kConjugateRows : 0) |
           (p.conjugated != mirror_conjugates ? kConjugateColumns : 0);
  }
  if (p.trans_a == Trans::n) return diagonal | kRows | (conjugates_matrix(p) ? kConjugateRows : 0);
  return diagonal | kColumns | (conjugates_matrix(p) ? kConjugateColumns : 0);
}

}  // namespace

MatrixArgument vector_argument(const Problem& p, Slot slot) {
  const VectorLayout& layout = p.vector(slot);
  const Index first = layout.inc < 0 ? std::max<Index>(length_of(p, slot) - 1, 0) : 0;
  return {view_at(p, slot, 0, first), layout.inc, std::max<Index>(layout.stride, 0)};
}

void add_view(std::vector<Argument>& arguments, const Problem& p) {
  const auto [below, above] = diagonals_of(p);
  MatrixArgument a = matrix_argument(p, Slot::a);
  Index curve = 0;
  if (storage_of(p.op) == Storage::band) {
    a = matrix_argument(p, Slot::a, above);
    --a.ld;
  } else if (storage_of(p.op) == Storage::packed) {
    a.ld = p.uplo == Uplo::upper ? 1 : p.n - 1;
    curve = p.uplo == Uplo::upper ? 1 : -1;
  }
  arguments.insert(arguments.end(), {a, curve, p.m, p.n, below, above, view_options(p)});
}

KernelSource vector_kernel(const Problem& problem, const std::string& file, const std::string& entry) {
  return KernelSource{"portable/vector/" + file + ".cl", entry}.define("IN_TYPE", problem.type);
}

int threads_on(const DeviceInfo& device, int wanted) {
  return device.is_cpu
             ? 1
             : static_cast<int>(std::bit_floor<unsigned>(std::min(wanted, device.max_block_threads)));
}

int pack_width(const Problem& p) {
  const int width = kMaxAlignment / size_of(p.type);
  const bool is_aligned = storage_of(p.op) == Storage::full && column_alignment(p, Slot::a) == kMaxAlignment;
  return is_aligned && p.m % width == 0 ? width : 1;
}

double partial_bytes(const Problem& p, Index splits) {
  return 1.0 * splits * length_of(p, Slot::y) * p.batch * size_of(p.type);
}

MatrixArgument reserve_partials(Plan& plan, const Problem& p, Index splits) {
  return {plan.reserve(static_cast<Index>(partial_bytes(p, splits))), 1, splits * length_of(p, Slot::y)};
}

Launch sum_of_splits(const Problem& p, const DeviceInfo& device, const MatrixArgument& partials,
                     Index splits) {
  constexpr Index kInFlight = 8;
  const Index length = length_of(p, Slot::y);
  const int threads = device.is_cpu ? 64 : threads_on(device);
  // Enough lanes for each to need one round of loads, unless that cuts a long y into short runs.
  const Index most_lanes = device.is_cpu ? 1 : length * p.batch > 1024 ? std::max(threads / 8, 1) : threads;
  const Index lanes =
      std::min(static_cast<Index>(std::bit_ceil<std::uint64_t>(ceil_div(splits, kInFlight))), most_lanes);
  const Index outputs = threads / lanes;
  const Index tiles = ceil_div(length, outputs);
  Launch launch{vector_kernel(p, "sum_splits", "sum_splits"),
                tiles * p.batch,
                threads,
                {alpha_argument(p), beta_argument(p), partials, vector_argument(p, Slot::y), length, splits,
                 outputs, tiles}};
  launch.kernel.define("THREADS", threads).define("IN_FLIGHT", kInFlight);
  return launch;
}

}  // namespace tw::vector
