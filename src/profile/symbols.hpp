#pragma once

#include <optional>
#include <string>
#include <vector>

#include "problem/problem.hpp"

// Names for people, and the outside tools that some of them take.
namespace tw::profile {

std::string demangled(std::string_view symbol);
/// `function (file:line)` as far as the module tells, else `module+address`.
std::string describe_site(std::string_view module, std::string_view address);
/// Nothing where the key is not one of this release's: the program may bring a newer library.
std::optional<Problem> problem_named(std::string_view key);

/// As a shell would need it typed.
std::string command_line(const std::vector<std::string>& words);
/// What a tool prints, unless it is missing or fails.
std::optional<std::string> output_of(const std::vector<std::string>& command);

}  // namespace tw::profile
