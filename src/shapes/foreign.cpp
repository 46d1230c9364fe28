#include "shapes/foreign.hpp"

#include <algorithm>

#include "shapes/spelling.hpp"

namespace tw::formats {

bool set_types(Source& source, Problem& problem, std::string_view input, std::string_view output) {
  const Type type = type_named(input).value_or(Type::none);
  if (type == Type::none || type == Type::i32) {
    source.ignore(fmt::format("problems of type {}", input));
    return false;
  }
  problem.type = type;
  problem.out_type = default_output_of(type);
  const Type out_type = output.empty() ? problem.out_type : type_named(output).value_or(Type::none);
  if (is_output_of(type, out_type)) {
    problem.out_type = out_type;
  } else if (type != Type::tf32 || out_type != type) {
    source.ignore(fmt::format("the output type {} (read as {})", output, name(problem.out_type)));
  }
  return true;
}

void set_layout(Problem& problem, Slot slot, Index ld, Index stride) {
  const bool is_output = slot >= Slot::c || slot == output_of(problem);
  problem.layout(slot) = {.ld = std::max({ld, extent_of(problem, slot).rows, Index{1}}),
                          .stride = stride < (is_output ? 1 : 0) ? Layout::kDense : stride};
}

void use_tables(Problem& problem) {
  problem.indirect = true;
  for (const Slot slot : kMatrixSlots) {
    problem.layout(slot).stride = 0;
    problem.layout(slot).alignment = size_of(type_of(problem, slot));
  }
}

}  // namespace tw::formats
