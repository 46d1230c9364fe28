#include <algorithm>
#include <charconv>

#include "plan/family.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw {

std::string Candidate::text() const {
  std::string text(family->name());
  std::size_t i = 0;
  for (const std::string_view parameter : family->parameter_names()) {
    text += fmt::format("{}{}={}", i == 0 ? ':' : ',', parameter, parameters[i]);
    ++i;
  }
  return text;
}

Candidate Candidate::parse(std::string_view text) {
  // Small enough that a product of a few parameters cannot overflow in a family's checks.
  constexpr int kLargestValue = 1 << 20;
  const std::string_view family_name = text.substr(0, text.find(':'));
  const auto family = std::ranges::find(all_families(), family_name, &Family::name);
  require(family != all_families().end(), "there is no kernel family '{}'", family_name);

  Candidate candidate{*family, (*family)->default_parameters()};
  const std::vector<std::string_view> known = candidate.family->parameter_names();
  text.remove_prefix(std::min(family_name.size() + 1, text.size()));
  for (const auto& [parameter, digits] : split_assignments(text, ',')) {
    const auto position = std::ranges::find(known, parameter);
    require(position != known.end(), "family {} has no parameter '{}'", family_name, parameter);
    int& value = candidate.parameters[position - known.begin()];
    const char* const end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), end, value);
    require(result.ec == std::errc() && result.ptr == end && value >= 0 && value <= kLargestValue,
            "parameter {} is '{}', but must be from 0 to {}", parameter, digits, kLargestValue);
  }
  return candidate;
}

}  // namespace tw
