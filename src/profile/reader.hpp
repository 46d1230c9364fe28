#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "profile/record.hpp"

namespace tw::profile {

/// A record's texts last only for the call.
using RecordVisitor = std::function<void(const Record&)>;

/// Visits the records of each process in turn, in the order written, holding one chunk at a time.
void read_records(const std::filesystem::path& folder, const RecordVisitor& visit);

/// Those anywhere under `folder`, sorted.
std::vector<std::filesystem::path> files_with_extension(const std::filesystem::path& folder,
                                                        std::string_view extension);

}  // namespace tw::profile
