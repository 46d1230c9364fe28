#pragma once

#include <map>

#include "measure/check_kernels.hpp"

namespace tw::check {

/// A byte that makes NaN in every floating-point type.
constexpr std::uint8_t kPoison = 0xff;

/// Where one operand lies in a region of memory that starts and ends with a guard zone.
struct Placement {
  Matrix matrix;  ///< Its address is an offset into the region.
  Index region_bytes = 0;
};

/// The operands that a problem's calls touch. C is left out where it is D, and B where it is A.
std::map<Slot, Placement> placements_of(const Problem& problem);

/// A problem's operands in device memory, several times over, for timing to rotate through.
class Operands {
 public:
  Operands(Kernels& kernels, const Problem& problem, Index copies);

  Index copies() const { return copies_; }
  const std::map<Slot, Placement>& placements() const { return placements_; }
  bool has(Slot slot) const { return placements_.contains(slot); }

  Address region(Slot slot, Index copy = 0) const;
  /// The first copy. The entries of an indirect batch lie in reverse order.
  Matrix matrix(Slot slot) const;
  /// Writes `data` to the first copy, or to one triangle of it, and `filler` to the rest of its region.
  void fill(Slot slot, const Data& data, std::uint8_t filler, std::optional<Uplo> triangle = {});
  /// Makes the other copies equal to the first.
  void replicate();
  /// Makes the first `copies` copies of each operand that is both read and written equal to its last.
  void restore(Index copies);

  /// With alpha 1 and beta 0.
  Arguments arguments(Index copy, bool on_host) const;
  /// Moves the first `copies` copies to host memory, and the first one back.
  void to_host(Index copies);
  void from_host();

 private:
  struct Memory {
    Buffer device;
    std::vector<Index> offsets;  ///< An indirect batch, as OpenCL takes it.
    Buffer pointers;             ///< The same for CUDA, for each copy in turn.
    std::shared_ptr<std::byte> host;
    Index host_copies = 0;
  };
  void make_tables(Slot slot);

  Kernels& kernels_;
  Index copies_;
  bool b_is_a_;
  std::map<Slot, Placement> placements_;
  std::map<Slot, Memory> memory_;
  Set<Slot> updated_;
};

}  // namespace tw::check
