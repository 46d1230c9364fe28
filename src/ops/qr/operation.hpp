#pragma once

#include <algorithm>

#include "problem/operation.hpp"

namespace tw::qr {

inline Index reflectors_of(const Problem& p) { return p.op == Op::geqrf ? std::min(p.m, p.n) : p.k; }

}  // namespace tw::qr
