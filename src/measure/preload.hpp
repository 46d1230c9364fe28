#pragma once

#include <span>

#include "runtime/handle.hpp"

namespace tw {

/// Compiles and loads the kernels of all the schedules, on every core, so that `Handle::load` finds them
/// ready. One that fails is left for that call to report.
void preload(Handle& handle, std::span<const Schedule> schedules);

}  // namespace tw
