#include "problem/example.hpp"

namespace tw::qr {

Example example(const Problem& /*problem*/, Index /*entry*/) { return {}; }

}  // namespace tw::qr
