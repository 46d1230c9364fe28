#pragma once

#include "cli/command.hpp"

namespace tw::cli {

/// Refuses an output that is the store, an input, a file of the user's program or another output, however its
/// path is spelled, and one that cannot be written. It runs before every command, so no work is lost to a
/// slip.
void check_outputs(const FileOptions& files, const Common& common);

}  // namespace tw::cli
