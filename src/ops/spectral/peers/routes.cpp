#include "measure/peers/lapack.hpp"

namespace tw::spectral {

peers::Routes peer_routes(const Problem& /*p*/) { return {}; }

}  // namespace tw::spectral
