#include "measure/check.hpp"

namespace tw {

#define TW_DECLARE(folder, ...)                                                 \
  namespace folder {                                                            \
  check::Method check_method(const DeviceInfo& device, const Problem& problem); \
  }
TW_OPERATIONS(TW_DECLARE)
#undef TW_DECLARE

check::Method check::method_for(const DeviceInfo& device, const Problem& problem) {
#define TW_LIST(folder, ...) folder::check_method,
  constexpr std::array kMethods = {TW_OPERATIONS(TW_LIST)};
#undef TW_LIST
  return kMethods[folder_of(problem.op)](device, problem);
}

}  // namespace tw
