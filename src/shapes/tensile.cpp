#include "shapes/tensile.hpp"

#include <algorithm>
#include <map>

#include "problem/text.hpp"
#include "shapes/foreign.hpp"
#include "shapes/formats.hpp"
#include "shapes/spelling.hpp"

namespace tw::formats {
namespace {

constexpr Index kMaxTensileBytes = 256 * kMiB;
/// Size groups often repeat each other's ranges, so a file may name more sizes than it has problems.
constexpr Index kMaxNamedSizes = 4 * kMaxProblems;

using Keys = std::initializer_list<std::string_view>;
using Hints = std::vector<std::string>;

struct ProblemType {
  Problem problem;
  bool batched = false;
  bool strided = true;

  std::size_t size_count() const { return batched ? 4 : 3; }
};

/// Logic files give types by number. From 11 on, hipBLASLt's Tensile, which alone knows `UseBias`, has its
/// own.
std::string type_text(const YamlNode& type, std::string_view key) {
  std::vector<std::string> numbered = {"s", "d", "c", "z", "h", "4xi8", "i", "b", "i8", "x", "f8"};
  if (type["UseBias"].kind == YamlNode::Kind::absent) {
    numbered.insert(numbered.end(), {"b8", "f8b8", "b8f8"});
  } else {
    numbered.insert(numbered.end(), {"f8n", "b8n", "f8b8n", "b8f8n", "f8", "b8", "f8b8", "b8f8"});
  }
  const Index number = parse_integer(type[key].text).value_or(-1);
  return number >= 0 && number < std::ssize(numbered) ? numbered[number] : type[key].text;
}

Trans transposition(const YamlNode& type, char matrix, bool otherwise) {
  const std::string transpose = fmt::format("Transpose{}", matrix);
  const std::string conjugate = fmt::format("ComplexConjugate{}", matrix);
  if (!type[transpose].flag(transpose, otherwise)) return Trans::n;
  return type[conjugate].flag(conjugate, false) ? Trans::c : Trans::t;
}

class TensileReader {
 public:
  explicit TensileReader(Source& source) : source_(source) {}

  void read(const YamlNode& root) {
    if (root.kind == YamlNode::Kind::list) {
      root.require(root.children.size() >= 8, "a logic file is a list of 8 or more items, but this has {}",
                   root.children.size());
      read_logic(*root.children[4], *root.children[5], *root.children[7]);
    } else if (!root["ProblemType"].is_empty()) {
      const YamlNode& table = root["Library"]["table"];
      read_logic(root["ProblemType"], root["Solutions"], table.is_empty() ? root["ExactLogic"] : table);
    } else {
      ignore_all_but(root, "a Tensile config", {"BenchmarkProblems"});
      for (const YamlNode* problem : root["BenchmarkProblems"].items("BenchmarkProblems"))
        read_benchmark(*problem);
    }
  }

 private:
  void ignore_all_but(const YamlNode& map, std::string_view what, Keys known) {
    for (const auto& [key, value] : map.entries(what)) {
      if (!value->is_empty() && std::ranges::find(known, key) == known.end())
        source_.ignore(std::string(key));
    }
  }

  std::optional<ProblemType> read_type(const YamlNode& node) {
    node.require(node.kind == YamlNode::Kind::map, "a ProblemType must be a map of names and values");
    if (const std::string& operation = node["OperationType"].text;
        !operation.empty() && operation != "GEMM") {
      source_.ignore(fmt::format("{} problems", operation));
      return std::nullopt;
    }
    std::string input = type_text(node, "DataType");
    node.require(!input.empty(), "the ProblemType has no DataType");
    for (const char* key : {"DataTypeA", "DataTypeB"}) {
      const std::string stored = type_text(node, key);
      if (!stored.empty() && type_named(stored) != type_named(input)) {
        source_.ignore(fmt::format("problems that mix {} and {}", stored, input));
        return std::nullopt;
      }
    }
    // The only other math is xfloat32, whose number has changed over the years.
    const std::string math = type_text(node, "F32XdlMathOp");
    if (type_named(input) == Type::f32 && !math.empty() && type_named(math) != Type::f32) input = "x";
    if (lowercase(input) == "4xi8" || lowercase(input) == "int8x4") source_.ignore("the packing of int8x4");

    ProblemType type{
        .problem = {.trans_a = transposition(node, 'A', false), .trans_b = transposition(node, 'B', true)},
        .batched = node["Batched"].flag("Batched", false),
        .strided = node["StridedBatched"].flag("StridedBatched", true)};
    if ((type.problem.trans_a == Trans::n && node["ComplexConjugateA"].flag("ComplexConjugateA", false)) ||
        (type.problem.trans_b == Trans::n && node["ComplexConjugateB"].flag("ComplexConjugateB", false))) {
      source_.ignore("conjugation without transposition");
    }
    if (!set_types(source_, type.problem, input, type_text(node, "DestDataType"))) return std::nullopt;
    return type;
  }

  void read_benchmark(const YamlNode& benchmark) {
    const std::vector<const YamlNode*>& items = benchmark.items("each item of BenchmarkProblems");
    if (items.empty()) return;
    const std::optional<ProblemType> type = read_type(*items[0]);
    if (!type) return;
    ignore_all_but(*items[0], "a ProblemType",
                   {"OperationType", "DataType", "DestDataType", "ComputeDataType", "HighPrecisionAccumulate",
                    "DataTypeA", "DataTypeB", "F32XdlMathOp", "TransposeA", "TransposeB", "ComplexConjugateA",
                    "ComplexConjugateB", "Batched", "StridedBatched", "UseBeta"});
    if (items.size() == 1) read_group(*type, {.line = benchmark.line});
    for (std::size_t i = 1; i < items.size(); ++i) read_group(*type, *items[i]);
  }

  void read_group(const ProblemType& type, const YamlNode& group) {
    ignore_all_but(group, "a size group",
                   {"BenchmarkCommonParameters", "ForkParameters", "BenchmarkFinalParameters"});
    const Hints hints = fork_hints(source_, group);
    const YamlNode& final_parameters = group["BenchmarkFinalParameters"];
    if (final_parameters.kind == YamlNode::Kind::absent) {
      for (const Index size : {64, 128, 256, 448}) {
        add(group, type, sized(type, std::array{size, size, type.batched ? 1 : size, size}), hints);
      }
    }
    for (const YamlNode* item : final_parameters.items("BenchmarkFinalParameters")) {
      ignore_all_but(*item, "each item of BenchmarkFinalParameters", {"ProblemSizes"});
      for (const YamlNode* entry : (*item)["ProblemSizes"].items("ProblemSizes"))
        read_sizes(type, *entry, hints);
    }
  }

  void read_sizes(const ProblemType& type, const YamlNode& entry, const Hints& hints) {
    ignore_all_but(entry, "each item of ProblemSizes", {"Exact", "Range"});
    const YamlNode& exact = entry["Exact"];
    if (exact.kind == YamlNode::Kind::map) {
      read_exact_map(type, exact, hints);
    } else if (exact.kind != YamlNode::Kind::absent) {
      add(exact, type, exact_problem(type, exact), hints);
    }
    if (const YamlNode& node = entry["Range"]; node.kind != YamlNode::Kind::absent) {
      const SizeRange range(node, type.size_count());
      node.require((named_sizes_ += range.count()) <= kMaxNamedSizes,
                   "the ranges name more than {} sizes in all", kMaxNamedSizes);
      range.for_each([&](std::span<const Index> sizes) { add(node, type, sized(type, sizes), hints); });
    }
  }

  void read_exact_map(const ProblemType& type, const YamlNode& exact, const Hints& hints) {
    ignore_all_but(exact, "Exact", {"sizes", "stridesA", "stridesB", "stridesC", "stridesD"});
    exact.require(!exact["sizes"].is_empty(), "this Exact has no sizes");
    Problem problem = exact_problem(type, exact["sizes"]);
    for (const Slot slot : kMatrixSlots) {
      const std::string key = fmt::format("strides{}", "ABCD"[static_cast<int>(slot)]);
      std::vector<Index> strides = exact[key].integers(key);
      strides.resize(3, -1);
      if (strides[0] != -1 && strides[0] != 1) source_.ignore("strides between the elements of a column");
      if (!exact[key].is_empty()) set_layout(problem, slot, strides[1], strides[2]);
    }
    add(exact, type, problem, hints);
  }

  void read_logic(const YamlNode& type_node, const YamlNode& solutions, const YamlNode& table) {
    std::optional<ProblemType> type = read_type(type_node);
    if (!type) return;
    source_.ignore("the solutions' speeds and their parameters for AMD GPUs");
    for (const char* epilogue : {"UseBias", "Activation", "Sparse", "GroupedGemm"}) {
      const std::string value = lowercase(type_node[epilogue].text);
      if (!value.empty() && value != "0" && value != "false") source_.ignore(epilogue);
    }
    std::map<Index, Hints> hints;
    Index position = 0;
    for (const YamlNode* solution : solutions.items("the solutions")) {
      const YamlNode& index = (*solution)["SolutionIndex"];
      hints[index.is_empty() ? position : index.integer("SolutionIndex")] = solution_hints(*solution);
      ++position;
    }
    for (const YamlNode* row : table.items("the table of sizes")) {
      const std::vector<const YamlNode*>& cells = row->items("a row of the table");
      row->require(cells.size() == 2 && !cells[1]->children.empty(),
                   "a row must be [[sizes], [solution, speed]]");
      type->batched = cells[0]->children.size() % 4 == 0;
      add(*row, *type, exact_problem(*type, *cells[0]), hints[cells[1]->children[0]->integer("a row")]);
    }
  }

  static Problem exact_problem(const ProblemType& type, const YamlNode& list) {
    const std::vector<Index> sizes = list.integers("Exact");
    list.require(
        sizes.size() == type.size_count() || sizes.size() == type.size_count() + 4,
        "these are {} sizes, but with Batched: {} they must be [M, N, {}K], then perhaps ldd, ldc, lda, ldb",
        sizes.size(), type.batched ? "True" : "False", type.batched ? "batch, " : "");
    return sized(type, sizes);
  }

  static Problem sized(const ProblemType& type, std::span<const Index> sizes) {
    Problem problem = type.problem;
    problem.m = sizes[0];
    problem.n = sizes[1];
    problem.batch = type.batched ? sizes[2] : 1;
    problem.k = sizes[type.size_count() - 1];
    std::size_t next = type.size_count();
    for (const Slot slot : {Slot::d, Slot::c, Slot::a, Slot::b}) {
      set_layout(problem, slot, sizes.size() == type.size_count() + 4 ? sizes[next++] : 0);
    }
    return problem;
  }

  /// Configs repeat a size in several layouts to test Tensile's addressing. The first stands for them all.
  void add(const YamlNode& origin, const ProblemType& type, Problem problem, const Hints& hints) {
    try {
      Problem size = problem;
      size.a = size.b = size.c = size.d = {};
      if (type.batched && !type.strided) use_tables(problem);
      problem = normalized(problem);
      const auto [first, is_new] = first_layouts_.try_emplace(normalized(size));
      if (is_new) first->second = source_.shapes.add(problem);
      if (source_.shapes[first->second].problem != problem)
        source_.ignore("further layouts of the same size");
      if (!source_.shapes.add_hints(first->second, hints))
        source_.ignore("the fork parameters of later sizes");
    } catch (const Error& error) {
      throw ErrorAtLine(origin.line, error.what());
    }
  }

  Source& source_;
  std::unordered_map<Problem, std::size_t, ProblemHash> first_layouts_;
  Index named_sizes_ = 0;
};

}  // namespace

bool is_tensile_key(std::string_view line) {
  const std::size_t start = line.find_first_not_of("-{\" ");
  if (start == std::string_view::npos || line.find(':') == std::string_view::npos) return false;
  const std::string_view key = line.substr(start, line.find_first_of(":\" ", start) - start);
  const Keys keys = {"GlobalParameters", "BenchmarkProblems",      "TestParameters",  "LibraryLogic",
                     "ProblemType",      "MinimumRequiredVersion", "ArchitectureName"};
  return std::ranges::find(keys, key) != keys.end();
}

void read_tensile(Source& source, std::string text) {
  source.lines.limit_to(kMaxTensileBytes);
  const YamlFile file(std::move(text), source.lines);
  TensileReader reader(source);
  for (const YamlNode* document : file.documents()) reader.read(*document);
}

}  // namespace tw::formats
