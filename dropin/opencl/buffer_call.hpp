#pragma once

#include <tilewright/tilewright.h>

#include <span>

#include "common/level3.hpp"

namespace tw::dropin {

/// The position of `code` among the known ones, or -1.
std::int32_t option_of(std::span<const int> known, Index code);

/// A clBLAS or CLBlast call as the C API has it, with nothing checked: an unknown option becomes -1. `words`
/// are the layout and then a form's arguments, with a buffer, an offset and a leading dimension for each
/// matrix.
tw_call read_buffer_call(Op op, Type type, const OptionCodes& codes, std::span<const Word> words);

}  // namespace tw::dropin

// For the forms of `common/level3.hpp`.
#define TW_BUFFER_SIZE(argument) size_t argument
#define TW_BUFFER_MATRIX(matrix) cl_mem matrix, size_t matrix##_offset, size_t ld##matrix
#define TW_PASS_BUFFER_MATRIX(matrix) matrix, matrix##_offset, ld##matrix
#define TW_PASS_BUFFER_FORM(form) layout, form(TW_PASS, TW_PASS, , , TW_PASS_BUFFER_MATRIX)
#define TW_SCALAR_f16 cl_half
#define TW_SCALAR_f32 cl_float
#define TW_SCALAR_f64 cl_double
#define TW_SCALAR_c32 cl_float2
#define TW_SCALAR_c64 cl_double2
