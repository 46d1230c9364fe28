#pragma once

#include <nlohmann/json.hpp>

#include "problem/columns.hpp"

namespace tw {

using Json = nlohmann::ordered_json;

/// The problem's columns: sizes as numbers, options as text, and null where the operation lacks one.
inline Json to_json(const Problem& problem) {
  Json object = Json::object();
  for (const Column& column : to_columns(problem)) {
    Json& value = object[std::string(column.name)];
    if (const auto* number = std::get_if<Index>(&column.value)) value = *number;
    if (const auto* word = std::get_if<std::string_view>(&column.value)) value = *word;
  }
  return object;
}

}  // namespace tw
