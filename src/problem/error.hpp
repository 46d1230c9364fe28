#pragma once

#include <fmt/core.h>
#include <tilewright/tilewright.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace tw {

/// The one exception type. The C API turns it into a status, and the command line into an exit status.
class Error : public std::runtime_error {
 public:
  Error(tw_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  tw_status status() const { return status_; }

 private:
  tw_status status_;
};

template <class... Args>
[[noreturn]] void fail(tw_status status, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

/// Refuses bad input unless `condition` holds.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) fail(TW_INVALID_ARGUMENT, format, std::forward<Args>(args)...);
}

}  // namespace tw
