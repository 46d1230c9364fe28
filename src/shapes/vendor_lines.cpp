#include "shapes/vendor_lines.hpp"

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "problem/text.hpp"
#include "shapes/spelling.hpp"

namespace tw::formats {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool cut_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Trimmed pieces between commas, but for the commas in a complex number such as `(1,0)`.
std::vector<std::string_view> split_arguments(std::string_view text) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  bool nested = false;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == ',' && !nested)) {
      pieces.push_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    } else if (text[i] == '(' || text[i] == ')') {
      nested = text[i] == '(';
    }
  }
  return pieces;
}

void set_field(Fields& fields, std::string_view key, std::string_view value) {
  static const std::map<std::string, std::string> kSynonyms = {
      {"f", "function"},      {"rocblasfunction", "function"}, {"r", "precision"},       {"sizem", "m"},
      {"sizen", "n"},         {"transposea", "transa"},        {"transposeb", "transb"}, {"sizek", "k"},
      {"batch", "batchcount"}};
  const std::string word = letters_and_digits(key);
  const auto synonym = kSynonyms.find(word);
  std::string& field = fields[synonym != kSynonyms.end() ? synonym->second : word] = trimmed(value);
  std::erase_if(field, [](char c) { return c == '"' || c == '\''; });
}

/// `-f gemm -m 384 --alpha -1 --atomics_not_allowed`
std::optional<Fields> bench_fields(std::string_view arguments) {
  std::string spaced(arguments.substr(0, arguments.find_first_of("#|>;&")));
  std::ranges::replace_if(
      spaced, [](char c) { return c == '\t' || c == '='; }, ' ');
  Fields fields;
  std::string_view flag;
  for (const std::string_view word : split(spaced, ' ')) {
    if (word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0) {
      set_field(fields, flag = word, "");
    } else if (!word.empty() && !flag.empty()) {
      set_field(fields, std::exchange(flag, ""), word);
    }
  }
  if (!fields.contains("function") && !fields.contains("m") && !fields.contains("n")) return std::nullopt;
  return fields;
}

/// `rocblas_function: "rocblas_sgemm", M: 384, call_count: 12`
Fields profile_fields(std::string_view entries) {
  Fields fields;
  for (const std::string_view entry : split_arguments(entries)) {
    const std::size_t colon = entry.find(':');
    if (colon != kNowhere) set_field(fields, entry.substr(0, colon), entry.substr(colon + 1));
  }
  return fields;
}

/// The C arguments of a routine, in order, up to its last matrix.
std::vector<std::string> argument_names(const Routine& routine) {
  const Operation& operation = operation_of(routine.op);
  std::vector<std::string> names;
  const auto add = [&](bool present, std::string name) {
    if (present) names.push_back(std::move(name));
  };
  const auto add_matrix = [&](bool present, const std::string& letter) {
    add(present, letter);
    add(present && routine.mixed_types, letter + "type");
    add(present, "ld" + letter);
    add(present && routine.strided, "stride" + letter);
  };
  add(true, "function");
  add(operation.has(Field::side), "side");
  add(operation.has(Field::uplo), "uplo");
  add(operation.has(Field::trans_a), "transa");
  add(operation.has(Field::trans_b), "transb");
  add(operation.has(Field::diag), "diag");
  add(operation.has(Field::m), "m");
  add(true, "n");
  add(operation.has(Field::k), "k");
  add(routine.op != Op::trtri, "alpha");
  add_matrix(true, "a");
  add_matrix(operation.has(Slot::b), "b");
  add(operation.has(Slot::c), "beta");
  add_matrix(operation.has(Slot::c), "c");
  add_matrix(routine.mixed_types, "d");
  add(routine.mixed_types && routine.batched, "batchcount");
  add(routine.mixed_types, "computetype");
  return names;
}

/// `rocblas_sgemm,N,T,384,96,640,1,0x7f10000000,384,...`
Fields trace_fields(std::string_view line) {
  const std::vector<std::string_view> values = split_arguments(line);
  Fields fields = {{"function", std::string(values[0])}};
  const std::optional<Routine> routine = routine_named(values[0]);
  if (!routine) return fields;
  const std::vector<std::string> names = argument_names(*routine);
  const bool ends_with_batch = routine->batched && !routine->mixed_types;
  require(values.size() >= names.size() + ends_with_batch, "{} has {} arguments, but needs {}", values[0],
          values.size() - 1, names.size() + ends_with_batch - 1);
  for (std::size_t i = 0; i < names.size(); ++i) fields[names[i]] = values[i];
  // TRMM and TRTRI may have one more matrix first.
  for (std::size_t i = names.size(); ends_with_batch && i < values.size(); ++i) {
    if (i == names.size() || parse_integer(values[i])) fields["batchcount"] = values[i];
  }
  return fields;
}

/// The types in `GemmTunableOp_Half_TN` or `ScaledGemmTunableOp_Float8_e4m3fn_Float8_e4m3fn_Half_TN`.
void set_tunable_types(Fields& fields, const std::vector<std::string_view>& words) {
  std::vector<std::string> types;
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    if (!types.empty() && words[i].starts_with('e')) {  // the bits of exponent and mantissa
      types.back().append("_").append(words[i]);
    } else {
      types.emplace_back(words[i]);
    }
  }
  require(!types.empty(), "{} names no type", words[0]);
  fields["atype"] = types[0];
  if (types.size() > 1) fields["btype"] = types[1];
  if (types.size() > 2) fields["ctype"] = types[2];
}

/// `GemmStridedBatchedTunableOp_Half_NN,nn_64_200_200_B_24_ld_64_200_64,...`
Fields tunable_fields(std::string_view line) {
  const std::vector<std::string_view> cells = split_arguments(line);
  const std::vector<std::string_view> operation = split(cells[0], '_');
  if (operation[0].find("Gemm") == kNowhere) return {{"function", std::string(operation[0])}};
  const std::vector<std::string_view> words = split(cells.size() > 1 ? cells[1] : "", '_');
  require(words.size() >= 4 && words[0].size() == 2,
          "{} must be followed by a signature such as tn_768_40_3072", cells[0]);
  Fields fields = {{"transa", std::string(1, words[0][0])}, {"transb", std::string(1, words[0][1])}};
  set_tunable_types(fields, operation);
  if (operation[0] == "GemmAndBiasTunableOp") fields["biasvector"] = "1";

  std::size_t next = 1;
  const auto take = [&](std::initializer_list<const char*> names) {
    require(next + names.size() <= words.size(), "the signature {} is cut short", cells[1]);
    for (const char* name : names) fields[name] = words[next++];
  };
  take({"m", "n", "k"});
  while (next < words.size()) {
    const std::string_view mark = words[next++];
    if (mark == "B") take({"batchcount"});
    if (mark == "ld") take({"lda", "ldb", "ldc"});
    if (mark == "rw") take({"rowwise"});
    if (mark == "bias") take({"biasvector"});
  }
  return fields;
}

}  // namespace

std::optional<Fields> vendor_fields(std::string_view line) {
  for (const std::string_view program : {"rocblas-bench", "hipblaslt-bench"}) {
    const std::size_t at = line.find(program);
    if (at != kNowhere) return bench_fields(line.substr(at + program.size()));
  }
  const std::size_t brace = line.find("- {");
  if (brace != kNowhere && line.find("function:", brace) != kNowhere) {
    require(line.find('}', brace) != kNowhere, "the record has no closing brace");
    return profile_fields(line.substr(brace + 3, line.rfind('}') - brace - 3));
  }
  // A launcher may put the rank in front of each line.
  const std::string_view first_cell = trimmed(line.substr(0, line.find(',')));
  const std::string_view name = first_cell.substr(first_cell.find_last_of(" \t]") + 1);
  if (line.find(',') == kNowhere || name.empty()) return std::nullopt;
  line.remove_prefix(name.data() - line.data());
  if (name.starts_with("rocblas_") && !name.starts_with("rocblas_status")) return trace_fields(line);
  if (name.find("TunableOp_") != kNowhere) return tunable_fields(line);
  return std::nullopt;
}

std::optional<Routine> routine_named(std::string_view function) {
  if (function == "matmul") return Routine{};
  if (function.starts_with("rocblas_")) function.remove_prefix(function.find('_') + 1);
  cut_suffix(function, "_64");
  Routine routine;
  const bool extended = cut_suffix(function, "_ex") || cut_suffix(function, "_ex3");
  routine.batched = cut_suffix(function, "_batched");
  routine.strided = cut_suffix(function, "_strided");
  const auto operations = names<Op>();
  auto found = std::ranges::find(operations, function);
  if (found == operations.end() && function.find_first_of("hsdcz") == 0) {
    routine.precision = function.substr(0, 1);
    found = std::ranges::find(operations, function.substr(1));
  }
  if (found == operations.end()) return std::nullopt;
  routine.op = static_cast<Op>(found - operations.begin());
  routine.mixed_types = extended && routine.op == Op::gemm;
  return routine;
}

}  // namespace tw::formats
