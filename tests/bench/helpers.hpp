#pragma once

#include "problem/json.hpp"
#include "support/support.hpp"

namespace tw::test {

/// The `results` of a command that was run with `--json -`.
inline Json results_of(const Outcome& outcome) { return Json::parse(outcome.out).at("results"); }

inline bool mentions(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos;
}

}  // namespace tw::test
