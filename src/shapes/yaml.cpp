#include "shapes/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>

#include "problem/text.hpp"
#include "shapes/spelling.hpp"

namespace tw::formats {
namespace {

constexpr Index kMaxAliasedNodes = 5'000'000;
constexpr std::size_t kMaxYamlDepth = 64;

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::deque<YamlNode>& nodes, std::vector<const YamlNode*>& documents)
      : nodes_(nodes), documents_(documents) {}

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
    open_.push_back({&node, anchor});
    return node;
  }

  void close() {
    const Subtree subtree = open_.back();
    open_.pop_back();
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
  std::vector<Subtree> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  Index aliased_nodes_ = 0;
  int document_start_ = -1;
};

}  // namespace

const YamlNode& YamlNode::operator[](std::string_view key) const {
  static const YamlNode kAbsent;
  for (std::size_t end = kind == Kind::map ? children.size() : 0; end > 0; end -= 2) {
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

YamlFile::YamlFile(const std::string& text) {
  std::istringstream stream(text);
  TreeBuilder builder(nodes_, documents_);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw ErrorAtLine(error.mark.line + 1, "this is not valid YAML: " + error.msg);
  }
}

}  // namespace tw::formats
