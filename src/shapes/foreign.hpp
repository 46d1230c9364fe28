#pragma once

#include <string_view>

#include "shapes/source.hpp"

// Turning another library's description of a call into a Problem. What we lack is noted in the Source.
namespace tw::formats {

/// Returns false for an input type that we lack. For an output type that we lack, the default stands in.
bool set_types(Source& source, Problem& problem, std::string_view input, std::string_view output);

/// Sets a layout once the sizes are known. As in the tools that write these files, a leading dimension that
/// is too small means a dense one. So does a negative stride, and an output's stride of 0.
void set_layout(Problem& problem, Slot slot, Index ld, Index stride = Layout::kDense);

/// Makes every matrix one that is found through a table, just as the C API describes such a call.
void use_tables(Problem& problem);

}  // namespace tw::formats
