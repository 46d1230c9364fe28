#pragma once

#include "problem/example.hpp"

namespace tw::lu {

Example example(const Problem& problem, Index entry);
/// For all but GETRS: U has a zero on its diagonal.
Example singular_example(const Problem& problem, Index entry);

}  // namespace tw::lu
