#include <algorithm>

#include "problem/operation.hpp"

namespace tw {

#define TW_DECLARE(folder, ...)        \
  namespace folder {                   \
  std::vector<Operation> operations(); \
  }
TW_OPERATIONS(TW_DECLARE)
#undef TW_DECLARE

namespace {

/// In the order of Op. It is never freed, since a drop-in may be called while its program exits.
const std::vector<Operation>& all_operations() {
  static const auto* const all = [] {
    auto* list = new std::vector<Operation>;
#define TW_APPEND(folder, ...) std::ranges::move(folder::operations(), std::back_inserter(*list));
    TW_OPERATIONS(TW_APPEND)
#undef TW_APPEND
    std::ranges::sort(*list, {}, &Operation::op);
    return list;
  }();
  return *all;
}

}  // namespace

const Operation& operation_of(Op op) { return all_operations()[static_cast<std::size_t>(op)]; }

template <>
std::span<const std::string_view> names<Op>() {
  static const auto* const all = [] {
    auto* list = new std::vector<std::string_view>;
    for (const Operation& operation : all_operations()) list->push_back(operation.name);
    return list;
  }();
  return *all;
}

}  // namespace tw
