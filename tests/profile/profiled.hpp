#pragma once

#include "problem/json.hpp"
#include "support/support.hpp"

namespace tw::test {

using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

inline std::string subject(const std::string& name) { return build_folder() / "bin" / name; }

/// Checks what Perfetto's importer demands: fields and their types, slices that nest on each track, and
/// arrows that start inside a slice and point forward to the start of another.
void expect_valid_trace(const Json& trace);

/// A program's run under `tilewright profile`, with its JSON report and its checked trace.
struct Profiled : Outcome {
  Profiled(Words flags, const Words& program, Variables variables = {});

  /// The first row of a section that has this value in this column; throws if there is none.
  const Json& row(const std::string& section, const std::string& value,
                  const std::string& column = "name") const;
  std::size_t events(const std::string& category, const std::string& phase = "X") const;
  bool notes(const std::string& words) const;

  Json report;
  Json trace;
};

inline bool mentions(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos;
}

}  // namespace tw::test
