#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>

#include "shapes/tensile.hpp"

namespace tw::formats {
namespace {

constexpr std::array<std::string_view, 6> kPortableParameters = {
    "WorkGroup", "ThreadTile", "MacroTile", "MatrixInstruction", "DepthU", "GlobalSplitU"};
constexpr std::size_t kMaxForkHints = 64;
constexpr Index kLargestHint = 4096;

/// A value for some of the portable parameters.
using Setting = std::map<std::string_view, const YamlNode*>;

/// Adds the parameter if it is portable, and says whether it was.
bool assign(Setting& setting, std::string_view parameter, const YamlNode* value) {
  if (std::ranges::find(kPortableParameters, parameter) == kPortableParameters.end()) return false;
  setting[parameter] = value;
  return true;
}

std::vector<Index> numbers_of(const Setting& setting, std::string_view parameter,
                              std::vector<Index> otherwise) {
  const auto found = setting.find(parameter);
  if (found == setting.end()) return otherwise;
  const YamlNode& node = *found->second;
  std::vector<Index> numbers =
      node.kind == YamlNode::Kind::scalar ? std::vector{node.integer(parameter)} : node.integers(parameter);
  for (Index& number : numbers) number = std::clamp<Index>(number, 0, kLargestHint + 1);
  return numbers.size() < otherwise.size() ? otherwise : numbers;
}

/// The block's tile, or zeros where the setting leaves it open.
std::pair<Index, Index> tile_of(const Setting& setting) {
  if (const auto tile = numbers_of(setting, "MacroTile", {0, 0}); tile[0] > 0) return {tile[0], tile[1]};
  // m, n, k, blocks, blocks along m, instructions a wave along m and n, waves along m and n.
  if (const auto i = numbers_of(setting, "MatrixInstruction", {}); i.size() == 9 && i[4] > 0) {
    return {i[0] * i[4] * i[5] * i[7], i[1] * (i[3] / i[4]) * i[6] * i[8]};
  }
  if (!setting.contains("WorkGroup") && !setting.contains("ThreadTile")) return {};
  const std::vector<Index> threads = numbers_of(setting, "WorkGroup", {16, 16});
  const std::vector<Index> each = numbers_of(setting, "ThreadTile", {4, 4});
  return {threads[0] * each[0], threads[1] * each[1]};
}

/// Tensile writes -1 or 0 for "choose for me", which leaves that parameter out of the hint.
void add_hint(std::vector<std::string>& hints, Index tile_m, Index tile_n, const Setting& setting) {
  const std::pair<std::string_view, Index> values[] = {
      {"tile_m", tile_m},
      {"tile_n", tile_n},
      {"tile_k", numbers_of(setting, "DepthU", {0})[0]},
      {"slices", numbers_of(setting, "GlobalSplitU", {0})[0]}};
  std::string hint;
  for (const auto& [parameter, value] : values) {
    if (value > 0 && value <= kLargestHint)
      hint += fmt::format("{}{}={}", hint.empty() ? "" : ",", parameter, value);
  }
  if (!hint.empty() && std::ranges::find(hints, hint) == hints.end()) hints.push_back(hint);
}

/// The lists of settings that vary independently. The later of two that set a parameter wins.
std::vector<std::vector<Setting>> fork_axes(Source& source, const YamlNode& group) {
  std::map<std::string_view, const YamlNode*> parameters;
  for (const char* section : {"BenchmarkCommonParameters", "ForkParameters"}) {
    for (const YamlNode* item : group[section].items(section)) {
      for (const auto& [parameter, values] : item->entries(section)) parameters[parameter] = values;
    }
  }
  const auto groups = parameters.extract("Groups");
  std::vector<std::vector<Setting>> axes;
  for (const auto& [parameter, values] : parameters) {
    if (Setting unused; !assign(unused, parameter, values)) {
      source.ignore(std::string(parameter));
      continue;
    }
    std::vector<Setting>& axis = axes.emplace_back();
    const bool is_single = values->kind == YamlNode::Kind::scalar;
    for (const YamlNode* value : is_single ? std::vector{values} : values->items(parameter)) {
      axis.push_back({{parameter, value}});
    }
  }
  for (const YamlNode* bundles : groups ? groups.mapped()->items("Groups") : std::vector<const YamlNode*>{}) {
    std::vector<Setting>& axis = axes.emplace_back();
    for (const YamlNode* bundle : bundles->items("Groups")) {
      Setting& setting = axis.emplace_back();
      for (const auto& [parameter, value] : bundle->entries("Groups")) {
        if (!assign(setting, parameter, value)) source.ignore(std::string(parameter));
      }
    }
  }
  std::erase_if(axes, [](const std::vector<Setting>& axis) { return axis.empty(); });
  return axes;
}

}  // namespace

std::vector<std::string> fork_hints(Source& source, const YamlNode& group) {
  const std::vector<std::vector<Setting>> axes = fork_axes(source, group);
  std::size_t combinations = 1;
  for (const auto& axis : axes) combinations = std::min(combinations * axis.size(), kMaxForkHints + 1);
  std::minstd_rand random;
  std::vector<std::string> hints;
  for (std::size_t position = 0; position < std::min(combinations, kMaxForkHints); ++position) {
    Setting setting;
    std::size_t rest = position;
    for (const auto& axis : axes) {
      const Setting& choice = axis[(combinations > kMaxForkHints ? random() : rest) % axis.size()];
      for (const auto& [parameter, value] : choice) setting[parameter] = value;
      rest /= axis.size();
    }
    const auto [tile_m, tile_n] = tile_of(setting);
    add_hint(hints, tile_m, tile_n, setting);
  }
  return hints;
}

std::vector<std::string> solution_hints(const YamlNode& solution) {
  Setting setting;
  for (const auto& [parameter, value] : solution.entries("a solution")) assign(setting, parameter, value);
  auto [tile_m, tile_n] = tile_of(setting);
  if (!solution["MacroTile0"].is_empty()) tile_m = solution["MacroTile0"].integer("MacroTile0");
  if (!solution["MacroTile1"].is_empty()) tile_n = solution["MacroTile1"].integer("MacroTile1");
  std::vector<std::string> hints;
  add_hint(hints, tile_m, tile_n, setting);
  return hints;
}

}  // namespace tw::formats
