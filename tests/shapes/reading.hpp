#pragma once

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "shapes/shapes.hpp"
#include "support/support.hpp"

namespace tw::test {

using Strings = std::vector<std::string>;

/// What comes of reading a file with these contents. Messages call it `input`.
struct Reading {
  std::vector<Shape> shapes;
  Strings problems;  ///< As `describe` spells them.
  Strings warnings;
  std::string error;

  explicit Reading(const std::string& contents) {
    const TemporaryFolder folder;
    const auto without_folder = [&](std::string message) {
      const std::size_t at = message.find(folder.path());
      return at == std::string::npos ? message : message.erase(at, folder.path().string().size() + 1);
    };
    try {
      shapes = read_shapes({folder.write("input", contents)},
                           [&](const std::string& message) { warnings.push_back(without_folder(message)); });
    } catch (const Error& failure) {
      EXPECT_EQ(failure.status(), TW_INVALID_ARGUMENT);
      error = without_folder(failure.what());
    }
    for (const Shape& shape : shapes) problems.push_back(describe(shape.problem));
  }
};

/// The problems in a file that must be read without an error.
inline Strings problems_in(const std::string& contents) {
  const Reading reading(contents);
  EXPECT_EQ(reading.error, "") << contents;
  return reading.problems;
}

inline void expect_refusal(const std::string& contents, const std::string& start_of_message) {
  EXPECT_EQ(Reading(contents).error.substr(0, start_of_message.size()), start_of_message)
      << contents.substr(0, 500);
}

inline std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace tw::test
