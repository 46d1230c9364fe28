#include "store/records.hpp"

#include <chrono>

#include "problem/columns.hpp"
#include "problem/error.hpp"

namespace tw {

Index current_timestamp() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

std::optional<Problem> WinnerRecord::parsed_problem() const {
  try {
    return from_key(problem);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace tw
