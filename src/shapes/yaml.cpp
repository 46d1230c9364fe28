#include "shapes/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <istream>
#include <map>

#include "problem/text.hpp"
#include "shapes/spelling.hpp"

namespace tw::formats {
namespace {

constexpr Index kMaxAliasedNodes = 5'000'000;
constexpr std::size_t kMaxYamlDepth = 64;
constexpr std::size_t kMaxNodes = 16'000'000;

/// yaml-cpp keeps every token of a list or map in brackets until that ends, at 240 bytes each, and only then
/// reports the first. So this bounds what it reads without reporting anything.
class BoundedBuffer final : public LineBuffer {
 public:
  BoundedBuffer(std::string start, Lines& lines) : LineBuffer(std::move(start), lines), lines_(lines) {}
  void note_progress() { unreported_ = {}; }

 private:
  int_type underflow() override {
    const int_type next = LineBuffer::underflow();
    for (const char c : std::string_view(gptr(), egptr())) {
      unreported_.depth += int{c == '[' || c == '{'} - int{c == ']' || c == '}'};
      unreported_.marks += int{c == '[' || c == '{' || c == ',' || c == ':'};
    }
    unreported_.bytes += egptr() - gptr();
    if (unreported_.depth > 10'000)
      throw ErrorAtLine(lines_.number(),
                        fmt::format("the file nests more than {} levels deep", kMaxYamlDepth));
    if (unreported_.marks > 1'000'000)
      throw ErrorAtLine(lines_.number(), "brackets hold more than a million values");
    if (unreported_.bytes > 16 * kMiB) throw ErrorAtLine(lines_.number(), "a value is longer than 16 MiB");
    return next;
  }

  struct Stretch {
    Index depth, marks, bytes;
  };
  const Lines& lines_;
  Stretch unreported_{};
};

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::deque<YamlNode>& nodes, std::vector<const YamlNode*>& documents, BoundedBuffer& input,
              YamlFile::Consumer consume)
      : nodes_(nodes), documents_(documents), input_(input), consume_(std::move(consume)) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // The parser makes no progress past a stray comma, and would report empty documents for ever.
    if (mark.pos == document_start_) throw ErrorAtLine(mark.line + 1, "this is not valid YAML");
    document_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(YamlNode::Kind::null, mark, anchor);
    close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    open(YamlNode::Kind::scalar, mark, anchor).text = value;
    open_.back().size += std::ssize(value) / 64;
    close();
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::list, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::map, mark, anchor);
  }
  void OnMapEnd() override {
    merge_keys(*open_.back().node);
    close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw ErrorAtLine(mark.line + 1, "an alias stands inside its own anchor");
    if ((aliased_nodes_ += found->second.size) > kMaxAliasedNodes) {
      throw ErrorAtLine(mark.line + 1,
                        fmt::format("aliases expand to more than {} values", kMaxAliasedNodes));
    }
    input_.note_progress();
    attach(found->second);
  }

 private:
  struct Subtree {
    YamlNode* node = nullptr;
    YAML::anchor_t anchor = YAML::NullAnchor;
    Index size = 1;  ///< Nodes, with aliases expanded. Long text counts as several.
  };

  YamlNode& open(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    YamlNode& node = nodes_.emplace_back(YamlNode{kind, mark.line + 1});
    node.require(open_.size() < kMaxYamlDepth, "the file nests more than {} levels deep", kMaxYamlDepth);
    node.require(nodes_.size() <= kMaxNodes, "the file has more than {} values", kMaxNodes);
    input_.note_progress();
    if (anchor != YAML::NullAnchor) consume_ = nullptr;
    open_.push_back({&node, anchor});
    path_.push_back(&node);
    return node;
  }

  void close() {
    const Subtree subtree = open_.back();
    const bool is_item = path_.size() > 1 && path_[path_.size() - 2]->kind == YamlNode::Kind::list;
    const bool is_consumed = is_item && consume_ && consume_(path_);
    open_.pop_back();
    path_.pop_back();
    if (is_consumed) {
      while (&nodes_.back() != subtree.node) nodes_.pop_back();
      return nodes_.pop_back();
    }
    if (subtree.anchor != YAML::NullAnchor) anchors_[subtree.anchor] = subtree;
    attach(subtree);
  }

  void attach(const Subtree& subtree) {
    (open_.empty() ? documents_ : open_.back().node->children).push_back(subtree.node);
    if (!open_.empty()) open_.back().size += subtree.size;
  }

  /// Puts the entries of `<<` first, where the map's own override them.
  static void merge_keys(YamlNode& map) {
    const YamlNode& merged = map["<<"];
    if (merged.kind == YamlNode::Kind::absent) return;
    const std::vector sources = merged.kind == YamlNode::Kind::list ? merged.children : std::vector{&merged};
    std::vector<const YamlNode*> children;
    for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
      (*source)->require((*source)->kind == YamlNode::Kind::map, "<< can merge only maps");
      children.insert(children.end(), (*source)->children.begin(), (*source)->children.end());
    }
    map.children.insert(map.children.begin(), children.begin(), children.end());
  }

  std::deque<YamlNode>& nodes_;
  std::vector<const YamlNode*>& documents_;
  BoundedBuffer& input_;
  YamlFile::Consumer consume_;
  std::vector<Subtree> open_;
  std::vector<const YamlNode*> path_;  ///< The nodes of `open_`.
  std::map<YAML::anchor_t, Subtree> anchors_;
  Index aliased_nodes_ = 0;
  int document_start_ = -1;
};

}  // namespace

const YamlNode& YamlNode::operator[](std::string_view key) const {
  static const YamlNode kAbsent;
  for (std::size_t end = kind == Kind::map ? children.size() / 2 * 2 : 0; end > 0; end -= 2) {
    if (children[end - 2]->text == key) return *children[end - 1];
  }
  return kAbsent;
}

const std::vector<const YamlNode*>& YamlNode::items(std::string_view what) const {
  require(kind == Kind::list || is_empty(), "{} must be a list", what);
  return children;
}

std::vector<std::pair<std::string_view, const YamlNode*>> YamlNode::entries(std::string_view what) const {
  require(kind == Kind::map || is_empty(), "{} must be a map of names and values", what);
  std::vector<std::pair<std::string_view, const YamlNode*>> pairs;
  for (std::size_t i = 0; i < children.size(); i += 2) {
    if (children[i]->text != "<<") pairs.emplace_back(children[i]->text, children[i + 1]);
  }
  return pairs;
}

Index YamlNode::integer(std::string_view what) const {
  constexpr Index kLargest = Index{1} << 56;
  const std::optional<Index> value = parse_integer(text);
  require(value && *value > -kLargest && *value < kLargest, "{} has '{}' where a whole number belongs", what,
          kind == Kind::scalar || is_empty() ? text : "[...]");
  return *value;
}

std::vector<Index> YamlNode::integers(std::string_view what) const {
  std::vector<Index> values;
  for (const YamlNode* item : items(what)) values.push_back(item->integer(what));
  return values;
}

bool YamlNode::flag(std::string_view what, bool otherwise) const {
  if (is_empty()) return otherwise;
  const std::string word = lowercase(text);
  const bool value = word == "true" || word == "yes" || word == "on" || word == "1";
  require(value || word == "false" || word == "no" || word == "off" || word == "0",
          "{} is '{}', but must be True or False", what, text);
  return value;
}

YamlFile::YamlFile(std::string start, Lines& lines, const Consumer& consume) {
  BoundedBuffer input(std::move(start), lines);
  std::istream stream(&input);
  stream.exceptions(std::ios::badbit);
  TreeBuilder builder(nodes_, documents_, input, consume);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw ErrorAtLine(error.mark.line + 1, "this is not valid YAML: " + error.msg);
  }
}

}  // namespace tw::formats
