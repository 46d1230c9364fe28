#pragma once

#include <string>

#include "profile/section.hpp"

namespace tw::profile {

/// A JSON value. Bytes that are not UTF-8 are replaced, and a number that is not finite is null.
std::string json_text(const Cell& value);

}  // namespace tw::profile
