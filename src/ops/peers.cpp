#include "measure/peers/routes.hpp"

namespace tw {

#define TW_DECLARE(folder, ...)                      \
  namespace folder {                                 \
  peers::Routes peer_routes(const Problem& problem); \
  }
TW_OPERATIONS(TW_DECLARE)
#undef TW_DECLARE

peers::Routes peers::routes_for(const Problem& problem) {
#define TW_LIST(folder, ...) folder::peer_routes,
  constexpr std::array kRoutes = {TW_OPERATIONS(TW_LIST)};
#undef TW_LIST
  return kRoutes[folder_of(problem.op)](problem);
}

}  // namespace tw
