#include "profile/collect/calls.hpp"

#include <fmt/core.h>

#include <cstring>

namespace tw::profile {
namespace {

template <class T>
T value_at(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

std::string describe_argument(const Argument& argument) {
  constexpr std::size_t kLongestString = 200;
  std::uint64_t bits = 0;
  std::memcpy(&bits, argument.value, std::min(argument.size, sizeof bits));
  switch (argument.form) {
    case Argument::Form::integer:
      return std::to_string(argument.size == 4 ? static_cast<std::int32_t>(bits)
                                               : static_cast<std::int64_t>(bits));
    case Argument::Form::natural:
      return std::to_string(bits);
    case Argument::Form::real:
      return std::to_string(argument.size == 4 ? value_at<float>(argument.value)
                                               : value_at<double>(argument.value));
    case Argument::Form::pointer:
      return bits == 0 ? "null" : fmt::format("{:#x}", bits);
    case Argument::Form::text: {
      const char* const text = value_at<const char*>(argument.value);
      return text == nullptr ? "null" : '"' + std::string(text, strnlen(text, kLongestString)) + '"';
    }
    case Argument::Form::status:
      return bits == 0 ? "null" : '&' + std::to_string(*value_at<const int*>(argument.value));
    case Argument::Form::triple: {
      const std::size_t width = argument.size / 3;
      const auto part = [&](std::size_t i) {
        return describe_argument(
            {Argument::Form::natural, width, static_cast<const char*>(argument.value) + i * width});
      };
      return fmt::format("{{{}, {}, {}}}", part(0), part(1), part(2));
    }
    default:
      return "{...}";
  }
}

}  // namespace

std::string describe_call(std::span<const Argument> arguments, const Argument* result) {
  std::string text = "(";
  for (const Argument& argument : arguments) {
    if (text.size() > 1) text += ", ";
    if (argument.name != nullptr) text.append(argument.name).push_back('=');
    text += describe_argument(argument);
  }
  return text + (result != nullptr ? ") = " + describe_argument(*result) : ")");
}

void record_call(const char* api, const char* function, Time begin, std::initializer_list<Argument> arguments,
                 const Argument* result) {
  const Event event = since(Kind::call, begin);
  record({event, function, api, {}, settings().calls ? describe_call(arguments, result) : ""});
}

}  // namespace tw::profile
