#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "shapes/yaml.hpp"

// The parts of a Tensile file that `tensile.cpp` puts together.
namespace tw::formats {

/// The sizes that a `Range:` names: the cross product of its entries.
class SizeRange {
 public:
  /// `size_count` is 3, or 4 with a batch. Refuses more than kMaxProblems sizes, and a step of 0.
  SizeRange(const YamlNode& range, std::size_t size_count);

  Index count() const { return count_; }
  /// Each has the sizes in Tensile's order, then ldd, ldc, lda and ldb.
  void for_each(const std::function<void(std::span<const Index>)>& visit) const;

 private:
  struct Axis {
    std::vector<Index> values;  ///< Empty for an axis that copies an earlier one.
    std::size_t copies = 0;
  };
  std::vector<Axis> axes_;
  Index count_ = 1;
};

/// Hints from a size group's common and fork parameters: their whole cross product, or a fixed sample of it.
std::vector<std::string> fork_hints(Source& source, const YamlNode& group);
/// The hint, if there is one, from a solution in a logic file.
std::vector<std::string> solution_hints(const YamlNode& solution);

}  // namespace tw::formats
