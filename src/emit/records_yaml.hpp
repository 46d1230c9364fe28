#pragma once

#include "store/records.hpp"

namespace tw {

/// Of one file.
constexpr Index kMaxExportBytes = 1024 * kMiB;

/// By device and problem, in a fixed order and with a line for each measurement, so that it diffs well.
std::string to_yaml(const Records& records);

/// The records in files, and in the `.yaml` and `.yml` files under folders. `-` is standard input.
/// Bad input throws an Error with TW_INVALID_ARGUMENT that gives the file, the line and the cause.
Records read_yaml_records(const std::vector<std::string>& paths);

}  // namespace tw
