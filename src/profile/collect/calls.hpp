#pragma once

#include <initializer_list>
#include <span>
#include <type_traits>

#include "profile/collect/recorder.hpp"

// Host API calls. Arguments are described as data, so that hundreds of functions share one printer.
namespace tw::profile {

struct Argument {
  enum class Form : std::uint8_t { integer, natural, real, pointer, text, status, triple, opaque };

  template <class T>
  static constexpr Form form_of() {
    if (std::is_same_v<T, const char*>) return Form::text;
    if (std::is_pointer_v<T>) return Form::pointer;
    if (std::is_floating_point_v<T>) return Form::real;
    if (std::is_unsigned_v<T>) return Form::natural;
    if (requires(T extent) { extent.x + extent.y + extent.z; }) return Form::triple;
    return std::is_integral_v<T> || std::is_enum_v<T> ? Form::integer : Form::opaque;
  }

  template <class T>
  static Argument of(const T& value) {
    return {form_of<T>(), sizeof(T), &value};  // NOLINT(bugprone-sizeof-expression)
  }

  Form form;
  std::size_t size;
  const void* value;
  const char* name = nullptr;
};

/// `(a, b) = result`, or only the list where there is no result.
std::string describe_call(std::span<const Argument> arguments, const Argument* result);

/// Records a call that ends now, and with `--calls` its arguments.
void record_call(const char* api, const char* function, Time begin, std::initializer_list<Argument> arguments,
                 const Argument* result);

}  // namespace tw::profile
