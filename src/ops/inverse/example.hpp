#pragma once

#include "problem/example.hpp"

namespace tw::inverse {

Example example(const Problem& problem, Index entry);
Example singular_example(const Problem& problem, Index entry);

}  // namespace tw::inverse
