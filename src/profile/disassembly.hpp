#pragma once

#include <filesystem>
#include <set>

#include "profile/section.hpp"
#include "shapes/shapes.hpp"

namespace tw::profile {

/// The machine code of the named kernels, with source lines, from the cubins, AMD code objects and PoCL
/// objects under `folder`. The last column is the listing. `notice` hears of missing tools.
Section disassemble(const std::filesystem::path& folder, const std::set<std::string>& kernels,
                    const Warn& notice);

}  // namespace tw::profile
