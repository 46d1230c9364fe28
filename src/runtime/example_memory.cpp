#include "runtime/example_memory.hpp"

#include <fmt/core.h>

#include <utility>

#include "device/launch.hpp"

namespace tw {
namespace {

constexpr Index kGuardBytes = kKiB;
/// NaN in every floating-point type.
constexpr std::byte kNotANumber{0xff};

std::string text_of(std::complex<double> value) {
  return value.imag() == 0 ? fmt::format("{}", value.real())
                           : fmt::format("({}, {})", value.real(), value.imag());
}

}  // namespace

ExampleMemory::ExampleMemory(const Problem& problem, bool has_pointers)
    : problem_(problem), has_pointers_(has_pointers) {
  reserve(0);
  bool shares_a_matrix = false;
  for (const Operand& operand : operation_of(problem.op).operands) {
    if (operand.extent(problem).empty()) continue;
    const bool is_d_in_c = operand.slot == Slot::d && problem.c == problem.d && !regions_.empty() &&
                           regions_.back().operand->slot == Slot::c;
    const bool is_b_in_a = operand.slot == Slot::b && problem.gram;
    regions_.push_back(is_d_in_c || is_b_in_a ? regions_.back() : place(operand));
    regions_.back().operand = &operand;
    shares_a_matrix |= !operand.is_shared && std::ssize(regions_.back().offsets) < problem.batch;
  }
  for (Index entry = 0; entry < (shares_a_matrix ? 1 : problem.batch); ++entry)
    examples_.push_back(example_of(problem, entry));
}

bool ExampleMemory::turn_to_twin() {
  if (!examples_.front().twin) return false;
  for (Example& example : examples_) example = example.twin();
  return true;
}

Index ExampleMemory::reserve(Index bytes) {
  return std::exchange(bytes_, round_up(bytes_ + bytes + kGuardBytes, kScratchAlignment));
}

ExampleMemory::Region ExampleMemory::place(const Operand& operand) {
  const Layout layout = layout_of(problem_, operand.slot);
  const Extent extent = operand.extent(problem_);
  const Index element = size_of(operand.type(problem_));
  const Index one = (extent.columns - 1) * layout.ld + extent.rows;
  const bool has_table = problem_.indirect && has_layout(operand.slot);
  const Index stride = has_table ? round_up(one + 1, kMaxAlignment) : layout.stride;
  const Index count = stride == 0 ? 1 : problem_.batch;
  // No address is aligned better than the problem promises.
  const Index misalignment = layout.alignment % kMaxAlignment;

  Region region{.first = reserve(misalignment + ((count - 1) * stride + one) * element) + misalignment};
  for (Index entry = 0; entry < count; ++entry) region.offsets.push_back(entry * stride);
  if (has_table) {
    std::ranges::reverse(region.offsets);
    region.table = reserve(count * Index{sizeof(void*)});
  }
  return region;
}

HostMatrix ExampleMemory::matrix(std::vector<std::byte>& block, const Region& region, Index entry) const {
  const Type type = region.operand->type(problem_);
  return {block.data() + region.first + region.offsets[entry] * size_of(type), type,
          region.operand->extent(problem_), layout_of(problem_, region.operand->slot).ld};
}

void ExampleMemory::for_each_element(const Operand& operand, const auto& visit) const {
  const Index columns = operand.extent(problem_).columns;
  for (Index column = 0; column < columns; ++column) {
    const auto [first, end] = stored_rows(problem_, operand, column);
    for (Index row = first; row < end; ++row) visit(row, column);
  }
}

const std::vector<std::byte>& ExampleMemory::fill(void* base) {
  block_.assign(bytes_, kNotANumber);
  for (const Region& region : regions_) {
    const Operand& operand = *region.operand;
    const bool is_read =
        operand.is_read() && (operand.slot != Slot::c || operand.is_written() || problem_.reads_c);
    for (Index entry = 0; entry < std::ssize(region.offsets); ++entry) {
      const HostMatrix given = matrix(block_, region, entry);
      if (region.table != 0) {
        const auto pointer = reinterpret_cast<std::uintptr_t>(base) + (given.first - block_.data());
        std::memcpy(&block_[region.table + entry * sizeof pointer], &pointer, sizeof pointer);
      }
      if (!is_read) continue;
      const Example& example = examples_[entry % examples_.size()];
      for_each_element(operand,
                       [&](Index i, Index j) { given.set(i, j, example.before(operand.slot, i, j)); });
    }
  }
  return block_;
}

Arguments ExampleMemory::arguments(void* base) const {
  Arguments arguments{.alpha = {examples_.front().alpha}, .beta = {examples_.front().beta}};
  for (const Region& region : regions_) {
    Address& address = arguments[region.operand->slot];
    address = {base, region.first};
    if (region.table == 0) continue;
    address = has_pointers_ ? Address{.table = static_cast<std::byte*>(base) + region.table}
                            : Address{base, region.first, region.offsets.data()};
  }
  return arguments;
}

std::optional<std::string> ExampleMemory::fault_in(std::vector<std::byte> result) {
  std::optional<std::string> fault;
  for (const Region& region : regions_) {
    const Operand& operand = *region.operand;
    for (Index entry = 0; operand.is_written() && entry < std::ssize(region.offsets); ++entry) {
      const Example& example = examples_[entry % examples_.size()];
      const HostMatrix found = matrix(result, region, entry);
      const HostMatrix known = matrix(block_, region, entry);
      for_each_element(operand, [&](Index i, Index j) {
        const std::complex<double> exact = example.after(operand.slot, i, j);
        if (!fault && !std::isnan(exact.real())) {
          known.set(i, j, exact);  // which rounds it
          const std::complex<double> expected = known.get(i, j);
          const std::complex<double> got = found.get(i, j);
          if (got != expected &&
              !(std::abs(got - expected) <= example.tolerance * (1 + std::abs(expected)))) {
            fault = fmt::format("{}({}, {}) is {}, but must be {}", operand.name, i, j, text_of(got),
                                text_of(expected));
          }
        }
        std::memcpy(known.at(i, j), found.at(i, j), size_of(found.type));
      });
    }
  }
  for (Index entry = 0; !fault && examples_.front().fault && entry < problem_.batch; ++entry) {
    std::array<HostMatrix, kSlotCount> found;
    for (const Region& region : regions_) {
      found[static_cast<std::size_t>(region.operand->slot)] =
          matrix(result, region, entry % std::ssize(region.offsets));
    }
    fault = examples_[entry % examples_.size()].fault(
        [&](Slot slot, Index i, Index j) { return found[static_cast<std::size_t>(slot)].get(i, j); });
  }
  // The two blocks now agree in the results.
  if (!fault && std::memcmp(result.data(), block_.data(), block_.size()) != 0)
    return "it writes outside its result";
  return fault;
}

}  // namespace tw
