#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shapes/source.hpp"

// A YAML document as a plain tree. yaml-cpp's own nodes are too heavy for a logic file, have no merge keys,
// and put no bound on what aliases stand for.
namespace tw::formats {

struct YamlNode {
  enum class Kind : std::uint8_t { absent, null, scalar, list, map };

  Kind kind = Kind::absent;
  Index line = 0;
  std::string text;
  std::vector<const YamlNode*> children;  ///< A map's keys and values alternate.

  bool is_empty() const { return kind != Kind::scalar && children.empty(); }

  /// An absent node where there is no such key.
  const YamlNode& operator[](std::string_view key) const;

  // Each of these refuses a node of another kind, calling it `what`. An empty node is an empty list or map.
  const std::vector<const YamlNode*>& items(std::string_view what) const;
  std::vector<std::pair<std::string_view, const YamlNode*>> entries(std::string_view what) const;
  Index integer(std::string_view what) const;
  std::vector<Index> integers(std::string_view what) const;
  bool flag(std::string_view what, bool otherwise) const;

  /// Throws an ErrorAtLine for this node unless `condition` holds.
  template <class... Args>
  void require(bool condition, fmt::format_string<Args...> format, Args&&... args) const {
    if (!condition) throw ErrorAtLine(line, fmt::format(format, std::forward<Args>(args)...));
  }
};

class YamlFile {
 public:
  /// Sees each item of a list as soon as it is complete, after the lists and maps that hold it. Those are
  /// still incomplete: a map ends with the key that is being read. If it returns true, the item is forgotten,
  /// so a long list takes no memory. It is not called after an anchor, whose nodes have to stay.
  using Consumer = std::function<bool(std::span<const YamlNode* const> path)>;

  /// Reads `start` and then the remaining lines. Throws an ErrorAtLine for bad syntax, deep nesting, or too
  /// much.
  YamlFile(std::string start, Lines& lines, const Consumer& consume = {});
  const std::vector<const YamlNode*>& documents() const { return documents_; }

 private:
  std::deque<YamlNode> nodes_;
  std::vector<const YamlNode*> documents_;
};

}  // namespace tw::formats
