#include "measure/peers/lapack.hpp"

namespace tw::qr {

peers::Routes peer_routes(const Problem& /*p*/) { return {}; }

}  // namespace tw::qr
