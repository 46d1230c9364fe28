#include <algorithm>

#include "plan/family.hpp"

namespace tw {

#define TW_DECLARE(folder, ...)          \
  namespace folder {                     \
  std::vector<const Family*> families(); \
  }
TW_OPERATIONS(TW_DECLARE)
#undef TW_DECLARE

std::span<const Family* const> all_families() {
  static const auto* const all = [] {
    auto* list = new std::vector<const Family*>;
#define TW_APPEND(folder, ...) std::ranges::copy(folder::families(), std::back_inserter(*list));
    TW_OPERATIONS(TW_APPEND)
#undef TW_APPEND
    return list;
  }();
  return *all;
}

}  // namespace tw
