#include "profile/json_text.hpp"

#include <nlohmann/json.hpp>

namespace tw::profile {

std::string json_text(const Cell& value) {
  nlohmann::ordered_json json;
  if (const auto* text = std::get_if<std::string>(&value)) json = *text;
  if (const auto* count = std::get_if<std::int64_t>(&value)) json = *count;
  if (const auto* number = std::get_if<double>(&value)) json = *number;
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace tw::profile
