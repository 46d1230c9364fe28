#pragma once

#include <map>
#include <string_view>

namespace tw {

/// Text files compiled in by CMake's `tw_embed`, by path.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

/// Everything under `kernels/` and each operation's own `kernels/`, by its path there.
const EmbeddedFiles& kernel_files();

}  // namespace tw
