#pragma once

#include <filesystem>
#include <map>

#include "profile/section.hpp"
#include "shapes/shapes.hpp"

namespace tw::profile {

/// By the driver's name, the most shared memory that a launch had: its code tells only the static part.
using LaunchedKernels = std::map<std::string, std::int64_t>;

/// The machine code of the named kernels, with source lines, from the cubins, AMD code objects and PoCL
/// objects under `folder`. The last column is the listing. `notice` hears of missing tools.
Section disassemble(const std::filesystem::path& folder, const LaunchedKernels& kernels, const Warn& notice);

}  // namespace tw::profile
