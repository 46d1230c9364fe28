#include "problem/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <type_traits>

#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "problem/text.hpp"

namespace tw {
namespace {

/// Calls `visit(name, field, present)` for every column, in order.
template <class AnyProblem, class Visit>
void for_each_column(AnyProblem& p, const Visit& visit) {
  const Operation& operation = operation_of(p.op);
  visit("op", p.op, true);
  visit("type", p.type, true);
  visit("trans_a", p.trans_a, operation.has(Field::trans_a));
  visit("trans_b", p.trans_b, operation.has(Field::trans_b));
  visit("m", p.m, true);
  visit("n", p.n, true);
  visit("k", p.k, operation.has(Field::k));
  visit("batch", p.batch, true);
  visit("side", p.side, operation.has(Field::side));
  visit("uplo", p.uplo, operation.has(Field::uplo));
  visit("diag", p.diag, operation.has(Field::diag));
  visit("out_type", p.out_type, true);
  visit("bias", p.bias, true);
  visit("activation", p.activation, true);
  visit("math", p.math, true);
  visit("beta", p.reads_c, true);
  visit("gram", p.gram, true);
  visit("batch_invariant", p.batch_invariant, true);
  visit("wide_pivots", p.wide_pivots, true);
  visit("indirect", p.indirect, true);
  visit("lda", p.a.ld, true);
  visit("ldb", p.b.ld, true);
  visit("ldc", p.c.ld, true);
  visit("ldd", p.d.ld, true);
  visit("stride_a", p.a.stride, true);
  visit("stride_b", p.b.stride, true);
  visit("stride_c", p.c.stride, true);
  visit("stride_d", p.d.stride, true);
  visit("align_a", p.a.alignment, true);
  visit("align_b", p.b.alignment, true);
  visit("align_c", p.c.alignment, true);
  visit("align_d", p.d.alignment, true);
  visit("kl", p.kl, true);
  visit("ku", p.ku, true);
  visit("conjugated", p.conjugated, true);
  visit("incx", p.x.inc, true);
  visit("incy", p.y.inc, true);
  visit("stride_x", p.x.stride, true);
  visit("stride_y", p.y.stride, true);
  visit("align_x", p.x.alignment, true);
  visit("align_y", p.y.alignment, true);
  visit("vectors", p.vectors, true);
}

std::vector<Column> all_columns(const Problem& problem) {
  std::vector<Column> columns;
  for_each_column(problem, [&]<class Field>(std::string_view column, Field field, bool present) {
    if (!present) {
      columns.push_back({column});
    } else if constexpr (std::is_enum_v<Field>) {
      columns.push_back({column, name(field)});
    } else {
      columns.push_back({column, static_cast<Index>(field)});
    }
  });
  return columns;
}

/// The reverse of `normalized`: resets each field that it would fill with the same value.
Problem without_defaults(const Problem& problem) {
  Problem bare = problem;
  if (bare.out_type == default_output_of(bare.type)) bare.out_type = Type::none;
  for (const Slot slot : kMatrixSlots) {
    const Extent extent = extent_of(problem, slot);
    Layout& layout = bare.layout(slot);
    if (problem.batch <= 1 || layout.stride == layout.ld * extent.columns) layout.stride = Layout::kDense;
    if (layout.ld == std::max<Index>(extent.rows, 1)) layout.ld = Layout::kDense;
  }
  for (const Slot slot : kVectorSlots) {
    VectorLayout& layout = bare.vector(slot);
    if (problem.batch <= 1 || layout.stride == std::abs(layout.inc) * extent_of(problem, slot).columns)
      layout.stride = Layout::kDense;
  }
  if (problem.d == problem.c) {
    bare.d = {};
  } else if (operation_of(problem.op).has(Slot::c)) {
    bare.d.ld = problem.d.ld;
  }
  return bare;
}

template <class Enum>
requires std::is_enum_v<Enum>
void parse_field(Enum& field, std::string_view column, std::string_view text) {
  const auto choices = names<Enum>();
  const auto found = std::ranges::find(choices, lowercase(text), lowercase);
  require(found != choices.end(), "{} is '{}', but must be one of: {}", column, text,
          trimmed(fmt::format("{}", fmt::join(choices, " "))));
  field = static_cast<Enum>(found - choices.begin());
}

void parse_field(bool& field, std::string_view column, std::string_view text) {
  const std::string word = lowercase(text);
  field = word == "1" || word == "true" || word == "yes";
  require(field || word == "0" || word == "false" || word == "no", "{} is '{}', but must be 0 or 1", column,
          text);
}

template <std::signed_integral Integer>
void parse_field(Integer& field, std::string_view column, std::string_view text) {
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, field);
  const bool is_signed = column.starts_with("inc");
  require(result.ec != std::errc::result_out_of_range, "{} is {}, which is too large", column, text);
  require(result.ec == std::errc() && result.ptr == end && (field >= 0 || is_signed),
          "{} is '{}', but must be a whole number{}", column, text, is_signed ? "" : ", 0 or more");
}

std::string join_columns(const std::vector<Column>& columns) {
  std::string text;
  for (const Column& column : columns) {
    if (column.value.index() == 0) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", column.name, column.text());
  }
  return text;
}

}  // namespace

std::string Column::text() const {
  if (const auto* number = std::get_if<Index>(&value)) return std::to_string(*number);
  if (const auto* word = std::get_if<std::string_view>(&value)) return std::string(*word);
  return "";
}

std::span<const std::string_view> column_names() {
  static const auto* const list = [] {
    auto* all = new std::vector<std::string_view>;
    for (const Column& column : all_columns({})) all->push_back(column.name);
    return all;
  }();
  return *list;
}

std::vector<Column> to_columns(const Problem& problem) {
  const std::vector<Column> defaults = all_columns({.op = problem.op});
  const std::vector<Column> all = all_columns(without_defaults(problem));
  std::vector<Column> columns;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i < kMainColumns || all[i].value != defaults[i].value) columns.push_back(all[i]);
  }
  return columns;
}

void set_column(Problem& problem, std::string_view name, std::string_view text) {
  bool known = false;
  // People also write the value of beta, of which only "0 or not" matters.
  double value = 0;
  const char* const end = text.data() + text.size();
  if (name == "beta" && !text.empty() && std::from_chars(text.data(), end, value).ptr == end)
    text = value != 0 ? "1" : "0";
  for_each_column(problem, [&](std::string_view column, auto& field, bool /*present*/) {
    if (column != name) return;
    known = true;
    if (!text.empty()) parse_field(field, column, text);
  });
  require(known, "there is no column '{}'", name);
}

std::string to_key(const Problem& problem) { return join_columns(to_columns(problem)); }

Problem from_key(std::string_view key) {
  Problem problem;
  for (const auto& [column, text] : split_assignments(key, ' ')) set_column(problem, column, text);
  return normalized(problem);
}

std::string kind_of(const Problem& problem) {
  Problem kind = problem;
  kind.m = kind.n = kind.k = kind.batch = 1;
  kind.kl = kind.ku = 0;
  kind.a = kind.b = kind.c = kind.d = {};
  for (const Slot slot : kVectorSlots) kind.vector(slot) = {problem.vector(slot).inc};
  std::vector<Column> columns = to_columns(normalized(kind));
  std::erase_if(columns, [](const Column& c) { return c.name.size() == 1 || c.name == "batch"; });
  return join_columns(columns);
}

std::string describe(const Problem& p) {
  const Operation& operation = operation_of(p.op);
  const auto letter = [](bool present, auto option) { return present ? name(option) : ""; };
  std::string text = fmt::format(
      "{} {} {}{}{}{}{} {}x{}", name(p.op), name(p.type), letter(operation.has(Field::side), p.side),
      letter(operation.has(Field::uplo), p.uplo), letter(operation.has(Field::trans_a), p.trans_a),
      letter(operation.has(Field::trans_b), p.trans_b), letter(operation.has(Field::diag), p.diag), p.m, p.n);
  if (operation.has_only_vectors()) text = fmt::format("{} {} {}", name(p.op), name(p.type), p.n);
  if (operation.has(Field::k)) text += fmt::format("x{}", p.k);
  if (p.batch != 1) text += fmt::format(" batch={}", p.batch);
  std::vector<Column> rest = to_columns(p);
  rest.erase(rest.begin(), rest.begin() + kMainColumns);
  std::erase_if(rest,
                [](const Column& c) { return c.name == "side" || c.name == "uplo" || c.name == "diag"; });
  return rest.empty() ? text : text + " " + join_columns(rest);
}

}  // namespace tw
