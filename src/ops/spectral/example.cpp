#include "problem/example.hpp"

namespace tw::spectral {

Example example(const Problem& /*problem*/, Index /*entry*/) { return {}; }

}  // namespace tw::spectral
