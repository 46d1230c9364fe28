#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "problem/problem.hpp"

// A Problem as named columns: the one spelling that shape files, reports, logs and the store share.
namespace tw {

struct Column {
  std::string_view name;
  std::variant<std::monostate, Index, std::string_view> value;  ///< Empty where the operation lacks it.

  std::string text() const;
};

/// Every column's name. The first kMainColumns are `op,type,trans_a,trans_b,m,n,k,batch`.
std::span<const std::string_view> column_names();
constexpr std::size_t kMainColumns = 8;

/// The main columns, then those that differ from their default.
std::vector<Column> to_columns(const Problem& problem);

/// Sets one field from text in any letter case; empty text keeps the default. Throws an Error that names the
/// column. Pass the finished problem through `normalized`.
void set_column(Problem& problem, std::string_view name, std::string_view text);

/// `op=gemm type=f32 ...`. Defaults are left out, so a key stays the same when later releases add columns.
std::string to_key(const Problem& problem);
Problem from_key(std::string_view key);

/// The key without sizes and layouts: problems of one kind are each other's possible neighbours.
std::string kind_of(const Problem& problem);

/// A short form for people: `gemm bf16 TN 4096x16x4096`.
std::string describe(const Problem& problem);

}  // namespace tw
