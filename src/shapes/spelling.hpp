#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "problem/problem.hpp"

// The many ways in which people and other tools spell columns, types and numbers.
namespace tw::formats {

/// In lower case, and with nothing else.
std::string letters_and_digits(std::string_view text);

/// Whether one letter was added, dropped, replaced, or swapped with the next.
bool one_slip_apart(std::string_view a, std::string_view b);

/// Our name for a heading such as `Trans A` or `batch_count`, which may also be `group`, `calls` or `nrhs`.
std::optional<std::string_view> column_named(std::string_view heading);
/// The columns that an unknown heading is one slip of the hand away from.
std::vector<std::string_view> columns_resembling(std::string_view heading);

/// `bf16`, `torch.bfloat16`, `bf16_r`, `CUDA_R_16BF` and so on.
std::optional<Type> type_named(std::string_view word);
/// The type that the first letter of a routine such as `dgetrf` gives. Nothing for `getrf` or `syrk`.
std::optional<Type> type_of_routine(std::string_view routine);
/// `set_column`, for the spellings that other tools use too: `true`, `CblasUpper`, `112`.
void set_spelled_column(Problem& problem, std::string_view column, std::string_view text);

std::optional<Index> parse_integer(std::string_view text);
/// Throws an Error that names `what`, unless the text is a whole number, 0 or more.
Index parse_count(std::string_view text, std::string_view what);

}  // namespace tw::formats
