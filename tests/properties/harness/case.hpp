#pragma once

#include <map>
#include <random>

#include "device/info.hpp"
#include "problem/call.hpp"

namespace tw::test {

using Random = std::mt19937_64;

/// Where a caller keeps one operand, in elements.
struct Storage {
  Index offset = 0;
  Index ld = 1;
  Index stride = 0;
  bool table = false;  ///< The batch is found through a table, in shuffled order.
};

struct CaseScalar {
  std::complex<double> value;
  bool on_device = false;
};

/// One call in its caller's terms.
struct Case {
  Problem named;  ///< Its layouts are unused. With `gram`, the call passes A for B too.
  bool row_major = false;
  /// The operands that the call passes. With no D, the result replaces C.
  std::map<Slot, Storage> storage;
  CaseScalar alpha{1.0};
  CaseScalar beta{0.0};
  std::optional<Index> workspace_bytes;
  bool integers = false;  ///< The data are small integers, so the result must be exact.
  std::uint64_t seed = 0;

  Slot output() const;
  std::string text() const;
  /// The call, with every pointer left null.
  tw_call call() const;
  /// What the library makes of it.
  Problem problem(const DeviceInfo& device) const;
};

/// The part of `call` that names an operand's memory.
void set_memory(tw_call& call, Slot slot, void* data, const void* table);

/// Shapes that different families serve.
enum class Outline : std::uint8_t { small, medium, tiny_batch, tall, wide, deep, few_columns, many_tiles };
constexpr int kOutlines = 8;

/// Draws what kernels are compiled for: operation, types, options, epilogue and layout.
Case draw_kind(Random& random);
/// Draws the rest: sizes, storage, scalars and data. Sizes are larger for a GPU.
Case draw_case(Case kind, Outline outline, const DeviceInfo& device, Random& random);
/// Keeps the sizes too.
Case redraw(Case given, Random& random);
/// Dense storage for a case whose `named` and `row_major` are set.
Case dense_case(Case given);

}  // namespace tw::test
