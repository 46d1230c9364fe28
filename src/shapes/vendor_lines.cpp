#include "shapes/vendor_lines.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "problem/text.hpp"
#include "shapes/spelling.hpp"

namespace tw::formats {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kMaxGroups = 4096;
constexpr std::string_view kRocblasBench = "rocblas-bench";
constexpr std::string_view kHipblasltBench = "hipblaslt-bench";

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

/// Each field's values in order. A grouped GEMM repeats its sizes and layouts, once for each product.
using FieldLists = std::map<std::string, std::vector<std::string>>;

std::string& add_field(FieldLists& lists, std::string_view key) {
  static const std::map<std::string, std::string> kSynonyms = {
      {"f", "function"},        {"rocblasfunction", "function"},
      {"r", "precision"},       {"sizem", "m"},
      {"sizen", "n"},           {"transposea", "transa"},
      {"transposeb", "transb"}, {"sizek", "k"},
      {"batch", "batchcount"},  {"bsa", "stridea"},
      {"bsb", "strideb"},       {"bsc", "stridec"}};
  const std::string word = letters_and_digits(key);
  const auto synonym = kSynonyms.find(word);
  return lists[synonym != kSynonyms.end() ? synonym->second : word].emplace_back();
}

std::string unquoted(std::string_view value) {
  std::string text(value);
  std::erase_if(text, [](char c) { return c == '"' || c == '\''; });
  return std::string(trimmed(text));
}

/// As hipblaslt-bench has it, a list that is shorter than the longest gives its last value to every product.
std::vector<VendorRecord> records_of(const FieldLists& lists, Record::Layer layer) {
  constexpr std::size_t kMaxFields = 256;
  require(lists.size() <= kMaxFields, "the record has more than {} fields", kMaxFields);
  const auto grouped = lists.find("groupedgemm");
  std::size_t products = 1;
  if (grouped != lists.end() && grouped->second.back() != "0" && grouped->second.back() != "false") {
    for (const auto& [key, values] : lists) {
      if (key.size() == 1 || key.starts_with("ld") || key.starts_with("stride"))
        products = std::max(products, values.size());
    }
  }
  require(products <= kMaxGroups, "a grouped GEMM has more than {} products", kMaxGroups);
  std::vector<VendorRecord> records(products, {.layer = layer});
  for (std::size_t i = 0; i < products; ++i) {
    for (const auto& [key, values] : lists)
      records[i].fields[key] = products > 1 && values.size() >= products ? values[i] : values.back();
  }
  return records;
}

/// `-f gemm -m 384 --alpha -1 --atomics_not_allowed`
std::vector<VendorRecord> bench_records(std::string_view program, std::string_view arguments) {
  std::string spaced(arguments.substr(0, arguments.find_first_of("#|>;&")));
  std::ranges::replace_if(
      spaced, [](char c) { return c == '\t' || c == '='; }, ' ');
  FieldLists lists;
  std::string* value = nullptr;
  for (const std::string_view word : split(spaced, ' ')) {
    if (word.size() > 1 && word[0] == '-' && word.find_first_of(".0123456789") != 1) {
      value = &add_field(lists, word);
    } else if (!word.empty() && value != nullptr) {
      *std::exchange(value, nullptr) = unquoted(word);
    }
  }
  if (!lists.contains("function") && !lists.contains("m") && !lists.contains("n")) return {};
  lists.try_emplace("function", 1, program == kHipblasltBench ? "matmul" : "gemm");
  // Lines that the library logs name their API and hold the call's own strides. Typed ones get the client's
  // rule.
  if (program == kHipblasltBench && !lists.contains("apimethod") && !lists.contains("anystride"))
    lists["widenstrides"] = {"1"};
  return records_of(lists, Record::Layer::bench);
}

/// `- { rocblas_function: "rocblas_sgemm", M: 384, call_count: 12 }`, or `grouped_gemm: " m: 1, m: 2"`
/// within.
std::vector<VendorRecord> profile_records(std::string_view text) {
  require(text.find('}') != kNowhere, "the record has no closing brace");
  const std::size_t first = text.find('{') + 1;
  FieldLists lists;
  for (std::string_view entry : split_arguments(text.substr(first, text.rfind('}') - first))) {
    if (entry.starts_with("grouped_gemm:") && entry.find(':') != entry.rfind(':')) {
      add_field(lists, "grouped_gemm");
      entry.remove_prefix(entry.find(':') + 1);
    }
    const std::size_t colon = entry.find(':');
    if (colon != kNowhere) add_field(lists, entry.substr(0, colon)) = unquoted(entry.substr(colon + 1));
  }
  if (lists.contains("activation")) {  // PyTorch's spelling, which it has only for a GEMM with a bias
    lists["activationtype"] = lists["activation"];
    lists["biasvector"] = {"1"};
  }
  return records_of(lists, Record::Layer::profile);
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
  add(operation.alpha != ScalarKind::absent, "alpha");
  add_matrix(true, "a");
  add_matrix(operation.has(Slot::b), "b");
  add(operation.beta != ScalarKind::absent, "beta");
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
    if (!types.empty() && words[i].find_first_of("ex") == 0) {  // as in `Float4_e2m1fn_x2`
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

/// With PYTORCH_TUNABLEOP_BLAS_LOG=1, a row goes on with the call as hipBLASLt would log it. That adds the
/// activation, beta and the strides, but its types are less exact: complex ones are written as real.
void add_blas_parameters(Fields& fields, std::string_view text) {
  Fields more = profile_records(text).front().fields;
  if (!fields.contains("atype")) return;
  if (more.contains("ctype") && more["ctype"] != more["atype"]) fields.try_emplace("ctype", more["ctype"]);
  for (const char* key : {"function", "atype", "btype", "ctype", "dtype"}) more.erase(key);
  fields.merge(more);
}

/// Where a trace starts: after whatever a launcher or a progress bar has put in front of it.
std::size_t find_trace(std::string_view line) {
  constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyz0123456789_";
  for (std::size_t at = 0, end = 0; (at = line.find("rocblas_", end)) != kNowhere;) {
    end = line.find_first_not_of(kNameLetters, at);
    if (end == kNowhere || line[end] != ',' || line.substr(at).starts_with("rocblas_status")) continue;
    // In prose and in source code, a space follows the comma.
    if (at == 0 || (end + 1 < line.size() && line[end + 1] != ' ')) return at;
  }
  return kNowhere;
}

/// Where the next command starts, and which it is.
std::pair<std::size_t, std::string_view> find_command(std::string_view line) {
  for (std::size_t at = 0; (at = line.find("-bench", at)) != kNowhere; ++at) {
    const std::string_view so_far = line.substr(0, at + std::string_view("-bench").size());
    for (const std::string_view program : {kRocblasBench, kHipblasltBench}) {
      if (so_far.ends_with(program)) return {so_far.size() - program.size(), program};
    }
  }
  return {kNowhere, ""};
}

/// Processes that share a stream, and scripts, put several commands on a line.
std::vector<VendorRecord> command_records(std::string_view line) {
  std::vector<VendorRecord> records;
  for (auto command = find_command(line); command.first != kNowhere;) {
    const std::string_view program = command.second;
    line.remove_prefix(command.first + program.size());
    command = find_command(line);
    const std::string_view arguments = line.substr(0, command.first);
    std::ranges::move(bench_records(program, arguments), std::back_inserter(records));
    require(records.size() <= kMaxGroups, "the line has more than {} calls", kMaxGroups);
    if (arguments.find('#') != kNowhere) break;
  }
  return records;
}

}  // namespace

std::vector<VendorRecord> vendor_records(std::string_view line) {
  const auto short_line = [line] {
    require(line.size() <= kMaxRecordBytes, "the record is longer than 1 MiB");
    return line;
  };
  if (find_command(line).first != kNowhere) return command_records(short_line());
  const std::size_t brace = line.find("- {");
  const bool has_map = brace != kNowhere && line.find("function:", brace) != kNowhere;

  const std::string_view first_cell = trimmed(line.substr(0, line.find(',')));
  const std::string_view name = first_cell.substr(first_cell.find_last_of(" \t]") + 1);
  if (line.find(',') != kNowhere && name.find("TunableOp_") != kNowhere) {
    Fields fields = tunable_fields(short_line().substr(name.data() - line.data()));
    if (has_map) add_blas_parameters(fields, line.substr(brace));
    return {{std::move(fields)}};
  }
  if (has_map) return profile_records(short_line().substr(brace));
  if (const std::size_t trace = find_trace(line); trace != kNowhere)
    return {{trace_fields(short_line().substr(trace))}};
  return {};
}

std::optional<Routine> routine_named(std::string_view function) {
  if (function == "matmul") return Routine{};
  if (function.starts_with("rocblas_")) function.remove_prefix(function.find('_') + 1);
  cut_suffix(function, "_64");
  Routine routine;
  const bool extended = cut_suffix(function, "_ex") || cut_suffix(function, "_ex3");
  routine.batched = cut_suffix(function, "_batched");
  routine.strided = cut_suffix(function, "_strided");
  // The routines whose arguments `argument_names` knows.
  constexpr std::array<std::string_view, 11> kLevel3 = {"gemm",  "gemmt", "symm", "hemm", "syrk", "herk",
                                                        "syr2k", "her2k", "trmm", "trsm", "trtri"};
  if (std::ranges::count(kLevel3, function) == 0 && function.find_first_of("hsdcz") == 0) {
    routine.precision = function.substr(0, 1);
    function.remove_prefix(1);
  }
  if (std::ranges::count(kLevel3, function) == 0) return std::nullopt;
  Problem named;
  set_column(named, "op", function);
  routine.op = named.op;
  routine.mixed_types = extended && operation_of(routine.op).has(Field::separate_d);
  return routine;
}

}  // namespace tw::formats
