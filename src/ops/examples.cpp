#include "problem/example.hpp"

namespace tw {

#define TW_DECLARE(folder, ...)                         \
  namespace folder {                                    \
  Example example(const Problem& problem, Index entry); \
  }
TW_OPERATIONS(TW_DECLARE)
#undef TW_DECLARE

Example example_of(const Problem& problem, Index entry) {
#define TW_LIST(folder, ...) folder::example,
  constexpr std::array kExamples = {TW_OPERATIONS(TW_LIST)};
#undef TW_LIST
  return kExamples[folder_of(problem.op)](problem, entry);
}

}  // namespace tw
