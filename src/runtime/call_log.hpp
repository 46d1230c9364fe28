#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string_view>

#include "problem/problem.hpp"

namespace tw {

/// Appends a JSON line for each call to the file that TILEWRIGHT_LOG names. Threads and processes may share
/// the file. One that cannot be opened costs a warning, never the call.
class CallLog {
 public:
  CallLog();

  bool enabled() const { return file_ != nullptr; }
  /// `kernel` is absent for a call that a drop-in forwarded.
  void write(const Problem& problem, std::optional<std::string_view> kernel, std::string_view reason,
             bool compiled) const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace tw
