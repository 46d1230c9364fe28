#include "measure/operands.hpp"

#include <algorithm>
#include <cstdlib>

#include "problem/error.hpp"
#include "problem/operation.hpp"

namespace tw::check {
namespace {

constexpr Index kRegionAlignment = 1024;

int form_of(const Problem& problem, const Operand& operand) {
  if (operand.structure == Structure::general) return 0;
  const int triangle = problem.uplo == Uplo::lower ? kLower : kUpper;
  if (operand.structure == Structure::hermitian) return triangle | kHermitian;
  if (operand.structure == Structure::symmetric) return triangle | kSymmetric;
  return triangle | (problem.diag == Diag::unit ? kUnit : 0);
}

Placement placement_of(const Problem& problem, const Operand& operand) {
  const Slot slot = operand.slot;
  const Extent extent = extent_of(problem, slot);
  const Layout layout = layout_of(problem, slot);
  Matrix matrix{.type = type_of(problem, slot),
                .rows = extent.rows,
                .columns = extent.columns,
                .batch = operand.is_shared ? 1 : problem.batch,
                .ld = layout.ld,
                .stride = layout.stride,
                .form = form_of(problem, operand)};
  const Index element = size_of(matrix.type);
  const Index one = (matrix.columns - 1) * matrix.ld + matrix.rows;
  // No address is aligned better than the problem promises.
  const Index misalignment = layout.alignment % kMaxAlignment;
  if (has_layout(slot) && problem.indirect)
    matrix.stride = (round_up(one * element, kMaxAlignment) + misalignment) / element;
  // Far past any device's memory, yet safe to add up.
  const double bytes = std::min(((matrix.batch - 1.0) * matrix.stride + one) * element, 0x1p56);
  const Index guard = round_up(4 * kKiB + std::min(matrix.ld * element, kMiB), kRegionAlignment);
  matrix.first.offset = guard + misalignment;
  return {matrix, round_up(matrix.first.offset + static_cast<Index>(bytes), kRegionAlignment) + guard};
}

}  // namespace

std::map<Slot, Placement> placements_of(const Problem& problem) {
  std::map<Slot, Placement> placements;
  for (const Operand& operand : operation_of(problem.op).operands) {
    const bool is_alias =
        (operand.slot == Slot::c && problem.c == problem.d) || (operand.slot == Slot::b && problem.gram);
    if (!is_alias && !operand.extent(problem).empty())
      placements[operand.slot] = placement_of(problem, operand);
  }
  return placements;
}

Operands::Operands(Kernels& kernels, const Problem& problem, Index copies)
    : kernels_(kernels), copies_(copies), b_is_a_(problem.gram), placements_(placements_of(problem)) {
  for (const auto& [slot, placement] : placements_) {
    if (operation_of(problem.op).operand(slot)->access == Access::updated) updated_.insert(slot);
    memory_[slot].device = kernels.device().allocate(placement.region_bytes * copies);
    if (problem.indirect && has_layout(slot)) make_tables(slot);
  }
}

void Operands::make_tables(Slot slot) {
  const Matrix& matrix = placements_.at(slot).matrix;
  Memory& memory = memory_.at(slot);
  for (Index entry = matrix.batch; entry-- > 0;) memory.offsets.push_back(entry * matrix.stride);
  if (!kernels_.device().info().can(Capability::pointers)) return;

  std::vector<Index> pointers;
  for (Index copy = 0; copy < copies_; ++copy) {
    const Address first = region(slot, copy) + matrix.first.offset;
    for (const Index offset : memory.offsets)
      pointers.push_back(reinterpret_cast<Index>(first.base) + first.offset + offset * size_of(matrix.type));
  }
  const auto bytes = static_cast<Index>(std::span(pointers).size_bytes());
  memory.pointers = kernels_.device().allocate(bytes);
  kernels_.stream().upload({memory.pointers.get()}, pointers.data(), bytes);
}

Address Operands::region(Slot slot, Index copy) const {
  return {memory_.at(slot).device.get(), copy * placements_.at(slot).region_bytes};
}

Matrix Operands::matrix(Slot slot) const {
  Matrix matrix = placements_.at(slot).matrix;
  matrix.first = region(slot) + matrix.first.offset;
  return matrix;
}

void Operands::fill(Slot slot, const Data& data, std::uint8_t filler, std::optional<Uplo> triangle) {
  Matrix target = matrix(slot);
  if (triangle) target.form = triangle == Uplo::lower ? kLower : kUpper;
  if (target.stride == 0) target.batch = 1;
  kernels_.stream().fill(region(slot), filler, placements_.at(slot).region_bytes);
  kernels_.run(Step::fill, target.elements(), Inputs(target.elements(), target, data));
}

void Operands::replicate() {
  for (const auto& [slot, placement] : placements_) {
    for (Index done = 1; done < copies_; done *= 2) {
      kernels_.stream().copy(region(slot, done), region(slot),
                             std::min(done, copies_ - done) * placement.region_bytes);
    }
  }
}

void Operands::restore(Index copies) {
  for (const auto& [slot, placement] : placements_) {
    for (Index copy = 0; copy < copies && updated_.contains(slot); ++copy)
      kernels_.stream().copy(region(slot, copy), region(slot, copies_ - 1), placement.region_bytes);
  }
}

Arguments Operands::arguments(Index copy, bool on_host) const {
  Arguments arguments;
  for (const auto& [slot, placement] : placements_) {
    const Memory& memory = memory_.at(slot);
    Address& address = arguments[slot];
    address = region(slot, copy) + placement.matrix.first.offset;
    if (!memory.offsets.empty()) address.table = memory.offsets.data();
    if (on_host) {
      address.base = memory.host.get();
    } else if (memory.pointers) {
      address = {.table = static_cast<const Index*>(memory.pointers.get()) + copy * placement.matrix.batch};
    }
  }
  if (!has(Slot::c)) arguments[Slot::c] = arguments[Slot::d];
  if (b_is_a_) arguments[Slot::b] = arguments[Slot::a];
  return arguments;
}

void Operands::to_host(Index copies) {
  for (auto& [slot, memory] : memory_) {
    const Index bytes = placements_.at(slot).region_bytes * copies;
    if (memory.host_copies < copies) {
      void* const host = std::aligned_alloc(kRegionAlignment, bytes);
      if (host == nullptr) fail(TW_OUT_OF_MEMORY, "the host has no room for {} bytes", bytes);
      memory.host.reset(static_cast<std::byte*>(host), std::free);
      memory.host_copies = copies;
    }
    kernels_.stream().download(memory.host.get(), region(slot), bytes);
  }
}

void Operands::from_host() {
  for (const auto& [slot, memory] : memory_)
    kernels_.stream().upload(region(slot), memory.host.get(), placements_.at(slot).region_bytes);
}

}  // namespace tw::check
