#include "shapes/tensile.hpp"

namespace tw::formats {
namespace {

/// `[first]`, `[first, last]`, `[first, step, last]` or `[first, step, growth of the step, last]`.
std::vector<Index> axis_values(const YamlNode& entry) {
  const std::vector<Index> numbers = entry.integers("Range");
  entry.require(!numbers.empty() && numbers.size() <= 4,
                "an entry of a Range has {} numbers, but needs 1 to 4", numbers.size());
  if (numbers.size() == 1 || numbers.front() > numbers.back()) return {numbers.front()};
  Index step = numbers[numbers.size() == 2 ? 0 : 1];
  const Index growth = numbers.size() == 4 ? numbers[2] : 0;
  std::vector<Index> values;
  for (Index value = numbers.front(); value <= numbers.back(); value += step, step += growth) {
    entry.require(step > 0 || (step == 0 && growth > 0), "a Range has a step of {}, so it never ends", step);
    entry.require(std::ssize(values) < kMaxProblems, "a Range names more than a million problems");
    values.push_back(value);
  }
  return values;
}

}  // namespace

SizeRange::SizeRange(const YamlNode& range, std::size_t size_count) {
  const std::vector<const YamlNode*>& entries = range.items("Range");
  range.require(!entries.empty() && entries.size() <= size_count + 4,
                "a Range has {} entries, but needs 1 to {}", entries.size(), size_count + 4);
  for (const YamlNode* entry : entries) {
    if (entry->kind == YamlNode::Kind::scalar) {
      const Index earlier = entry->integer("Range");
      entry->require(earlier >= 0 && earlier < std::ssize(axes_),
                     "the bare {0} in a Range must name an earlier index; a size is written [{0}]", earlier);
      axes_.push_back({.copies = static_cast<std::size_t>(earlier)});
    } else {
      axes_.push_back({axis_values(*entry)});
      count_ *= std::ssize(axes_.back().values);
      range.require(count_ <= kMaxProblems, "a Range names more than a million problems");
    }
  }
  if (axes_.size() < size_count) axes_.resize(size_count, {.copies = 0});
  axes_.resize(size_count + 4, {.values = {0}});
}

void SizeRange::for_each(const std::function<void(std::span<const Index>)>& visit) const {
  std::vector<Index> sizes(axes_.size());
  for (Index position = 0; position < count_; ++position) {
    Index rest = position;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const std::vector<Index>& values = axes_[i].values;
      sizes[i] = values.empty() ? sizes[axes_[i].copies] : values[rest % std::ssize(values)];
      if (!values.empty()) rest /= std::ssize(values);
    }
    visit(sizes);
  }
}

}  // namespace tw::formats
