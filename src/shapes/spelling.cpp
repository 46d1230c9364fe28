#include "shapes/spelling.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw::formats {
namespace {

const std::map<std::string, std::string_view>& headings() {
  static const auto all = [] {
    std::map<std::string, std::string_view> known = {
        {"group", "group"},        {"calls", "calls"},   {"callcount", "calls"},    {"operation", "op"},
        {"dtype", "type"},         {"datatype", "type"}, {"precision", "type"},     {"transposea", "trans_a"},
        {"transposeb", "trans_b"}, {"ta", "trans_a"},    {"tb", "trans_b"},         {"batchcount", "batch"},
        {"batchsize", "batch"},    {"batches", "batch"}, {"outputtype", "out_type"}};
    for (const std::string_view column : column_names()) known[letters_and_digits(column)] = column;
    return known;
  }();
  return all;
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
  static constexpr std::pair<Type, std::string_view> kSpellings[] = {
      {Type::f16, " f16 fp16 float16 half h f16r "},
      {Type::bf16, " bf16 bfloat16 b bf16r "},
      {Type::tf32, " tf32 xfloat32 x xf32r cxf32r "},
      {Type::f32, " f32 fp32 float32 float single s f32r "},
      {Type::f64, " f64 fp64 float64 double d f64r "},
      {Type::c32, " c32 complexsingle c f32c c10complexfloat "},
      {Type::c64, " c64 complexdouble z f64c c10complexdouble "},
      {Type::i8, " i8 int8 i8r int8x4 4xi8 "},
      {Type::e4m3, " e4m3 fp8 f8 float8 f8n f8r f8fnuzr float8e4m3fn float8e4m3fnuz "},
      {Type::i32, " i32 int32 i i32r "}};
  const std::string wanted = ' ' + letters_and_digits(word) + ' ';
  for (const auto& [type, spellings] : kSpellings) {
    if (spellings.find(wanted) != std::string_view::npos) return type;
  }
  return std::nullopt;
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
