#pragma once

#include <span>

#include "runtime/handle.hpp"

namespace tw {

/// Calls `work` for each index below `count`, from a thread a core. It must not throw.
void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work);

/// Compiles and loads the kernels of all the schedules, on every core, so that `Handle::load` finds them
/// ready. One that fails is left for that call to report.
void preload(Handle& handle, std::span<const Schedule> schedules);

}  // namespace tw
