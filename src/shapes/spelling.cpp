#include "shapes/spelling.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <span>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw::formats {
namespace {

const std::map<std::string, std::string_view>& headings() {
  static const auto all = [] {
    std::map<std::string, std::string_view> known = {
        {"group", "group"},     {"calls", "calls"},        {"callcount", "calls"},
        {"operation", "op"},    {"dtype", "type"},         {"datatype", "type"},
        {"precision", "type"},  {"transposea", "trans_a"}, {"transposeb", "trans_b"},
        {"ta", "trans_a"},      {"tb", "trans_b"},         {"batchcount", "batch"},
        {"batchsize", "batch"}, {"batches", "batch"},      {"outputtype", "out_type"},
        {"atype", "type"},      {"biasvector", "bias"},    {"activationtype", "activation"},
        {"nrhs", "nrhs"}};
    for (const std::string_view column : column_names()) known[letters_and_digits(column)] = column;
    return known;
  }();
  return all;
}

/// The value that has `word` among its spellings, each of which stands between spaces. The word may start
/// with the name of a library.
template <class Value>
std::optional<Value> spelled_as(std::span<const std::pair<Value, std::string_view>> spellings,
                                std::string_view word, std::initializer_list<std::string_view> libraries) {
  const std::string plain = letters_and_digits(word);
  const auto after = [&](std::string_view prefix) -> std::optional<Value> {
    if (!plain.starts_with(prefix)) return std::nullopt;
    const std::string wanted = ' ' + plain.substr(prefix.size()) + ' ';
    for (const auto& [value, words] : spellings) {
      if (words.find(wanted) != std::string_view::npos) return value;
    }
    return std::nullopt;
  };
  std::optional<Value> found = after("");
  for (const std::string_view library : libraries) {
    if (!found) found = after(library);
  }
  return found;
}

}  // namespace

bool one_slip_apart(std::string_view a, std::string_view b) {
  for (; !a.empty() && !b.empty() && a.front() == b.front(); b.remove_prefix(1)) a.remove_prefix(1);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); b.remove_suffix(1)) a.remove_suffix(1);
  return (a.size() <= 1 && b.size() <= 1) || (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

std::string letters_and_digits(std::string_view text) {
  std::string word = lowercase(text);
  std::erase_if(word, [](unsigned char c) { return std::isalnum(c) == 0; });
  return word;
}

std::optional<std::string_view> column_named(std::string_view heading) {
  const auto found = headings().find(letters_and_digits(heading));
  if (found == headings().end()) return std::nullopt;
  return found->second;
}

std::vector<std::string_view> columns_resembling(std::string_view heading) {
  const std::string word = letters_and_digits(heading);
  std::vector<std::string_view> columns;
  for (const auto& [spelling, column] : headings()) {
    if (spelling.size() > 2 && one_slip_apart(word, spelling)) columns.push_back(column);
  }
  return columns;
}

std::optional<Type> type_named(std::string_view word) {
  // The numbers are rocBLAS's. NumPy's complex64 is a pair of f32, so it is our c32.
  static constexpr std::pair<Type, std::string_view> kSpellings[] = {
      {Type::f16, " f16 fp16 float16 half h f16r r16f 150 "},
      {Type::bf16, " bf16 bfloat16 b bf16r r16bf 168 "},
      {Type::tf32, " tf32 tfloat32 xfloat32 x xf32 xf32r cxf32r "},
      {Type::f32, " f32 fp32 float32 float single s f32r r32f 151 "},
      {Type::f64, " f64 fp64 float64 double d f64r r64f 152 "},
      {Type::c32, " c32 complexsingle complexfloat complex64 cfloat c f32c c32f 154 "},
      {Type::c64, " c64 complexdouble complex128 cdouble z f64c c64f 155 "},
      {Type::i8, " i8 int8 i8r int8x4 4xi8 r8i 160 "},
      {Type::e4m3,
       " e4m3 fp8 f8 float8 f8n f8r f8fnuzr fp8e4m3 float8e4m3 float8e4m3fn float8e4m3fnuz r8fe4m3 "
       "r8fe4m3fnuz "},
      {Type::i32, " i32 int32 i i32r r32i 162 "}};
  return spelled_as<Type>(kSpellings, word,
                          {"torch", "numpy", "np", "jaxnumpy", "jnp", "cupy", "cp", "tf", "dtype",
                           "classnumpy", "atk", "at", "c10", "std", "cuda", "hip", "rocblasdatatype"});
}

std::optional<Type> type_of_routine(std::string_view routine) {
  const std::string word = lowercase(routine);
  const auto is_operation = [](std::string_view text) { return std::ranges::count(names<Op>(), text) > 0; };
  if (word.find_first_of("sdcz") != 0 || is_operation(word) || !is_operation(word.substr(1)))
    return std::nullopt;
  return type_named(word.substr(0, 1));
}

void set_spelled_column(Problem& problem, std::string_view column, std::string_view text) {
  // The numbers are those of CBLAS and rocBLAS.
  using Letters = std::vector<std::pair<std::string_view, std::string_view>>;
  static const std::map<std::string_view, Letters> kLetters = {
      {"trans",
       {{"N", " n false no 0 none notrans notranspose 111 "},
        {"T", " t true yes 1 trans transpose 112 "},
        {"C", " c conjtrans conjugatetranspose 113 "}}},
      {"uplo", {{"U", " upper 121 "}, {"L", " lower 122 "}}},
      {"diag", {{"N", " nonunit 131 "}, {"U", " unit 132 "}}},
      {"side", {{"L", " left 141 "}, {"R", " right 142 "}}}};
  if (column.ends_with("type")) {
    if (const std::optional<Type> type = type_named(text)) text = name(*type);
  } else if (const auto letters = kLetters.find(column.substr(0, column.find('_')));
             letters != kLetters.end()) {
    text = spelled_as<std::string_view>(
               letters->second, text,
               {"cblas", "cublasop", "cublasfillmode", "cublasdiag", "cublasside", "hipblasop",
                "rocblasoperation", "rocblasfill", "rocblasdiagonal", "rocblasside"})
               .value_or(text);
  }
  set_column(problem, column, text);
}

std::optional<Index> parse_integer(std::string_view text) {
  Index value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

Index parse_count(std::string_view text, std::string_view what) {
  const Index count = parse_integer(text).value_or(-1);
  require(count >= 0, "{} is '{}', but must be a whole number, 0 or more", what, text);
  return count;
}

}  // namespace tw::formats
