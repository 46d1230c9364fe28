#pragma once

#include <optional>
#include <string>

#include "problem/example.hpp"
#include "problem/host_matrix.hpp"

namespace tw {

/// All the operands of a problem's Example in one block of host memory, to be copied to the device and back.
/// What lies between the elements is NaN, so that a stray read shows as well as a stray write.
class ExampleMemory {
 public:
  /// `has_pointers` is the device's Capability::pointers.
  ExampleMemory(const Problem& problem, bool has_pointers);

  /// A multiple of kScratchAlignment.
  Index bytes() const { return bytes_; }
  /// The block before the call, for a copy of it at `base`.
  const std::vector<std::byte>& fill(void* base);
  /// After `fill`. They point into this object.
  Arguments arguments(void* base) const;
  /// What is wrong with the block as the call has left it.
  std::optional<std::string> fault_in(std::vector<std::byte> result);
  /// Goes on to the example's twin, for the next `fill`. False where it has none.
  bool turn_to_twin();

 private:
  struct Region {
    const Operand* operand = nullptr;
    Index first = 0;             ///< Bytes into the block.
    std::vector<Index> offsets;  ///< Of each matrix from there, in elements.
    Index table = 0;             ///< Where the block has pointers to them, for an indirect batch.
  };

  Index reserve(Index bytes);
  Region place(const Operand& operand);
  HostMatrix matrix(std::vector<std::byte>& block, const Region& region, Index entry) const;
  /// Calls `visit(row, column)` for each stored element.
  void for_each_element(const Operand& operand, const auto& visit) const;

  Problem problem_;
  bool has_pointers_;
  Index bytes_ = 0;
  std::vector<Region> regions_;
  std::vector<Example> examples_;  ///< One for each entry, or one for all.
  std::vector<std::byte> block_;
};

}  // namespace tw
