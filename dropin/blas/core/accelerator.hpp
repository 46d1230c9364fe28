#pragma once

#include "blas/core/offloader.hpp"
#include "problem/error.hpp"

namespace tw::dropin {

/// Calls `work` with this process's Offloader, whose helper starts at the first use. Threads take turns.
/// Throws an Error, which is `work`'s own or the cause of there being no device. A device that has failed,
/// other than by being full or lacking a type, is not tried again.
void with_offloader(int threads, const std::function<void(Offloader&)>& work);

}  // namespace tw::dropin
