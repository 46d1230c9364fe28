#include "plan/plan.hpp"

#include <algorithm>

#include "problem/operation.hpp"

namespace tw {

const View& Child::view(Slot slot) const {
  switch (slot) {
    case Slot::a:
      return a;
    case Slot::b:
      return b;
    case Slot::c:
      return c;
    case Slot::d:
      return d;
    case Slot::pivots:
      return pivots;
    case Slot::x:
      return x;
    default:
      return bias;
  }
}

View Plan::reserve(Index bytes) {
  const View region{Slot::scratch, scratch_bytes};
  scratch_bytes += round_up(bytes, kScratchAlignment);
  return region;
}

void Plan::add_child(const Problem& parent, Child child) {
  Problem& problem = child.problem;
  if (!operation_of(problem.op).has(Field::separate_d) || problem.d == Layout{}) problem.d = problem.c;
  using enum ScalarArgument::Source;
  problem.reads_c =
      child.beta.source == beta ? parent.reads_c : child.beta.source == alpha || child.beta.constant != 0;
  if (parent.math == Math::pedantic) problem.math = Math::pedantic;
  problem.indirect = false;
  const auto place = [&](Slot slot, int& alignment) {
    const View& view = child.view(slot);
    const bool in_operand = has_layout(view.slot);
    const int base = in_operand ? layout_of(parent, view.slot).alignment : kMaxAlignment;
    alignment = std::min(base, alignment_of(view.offset));
    problem.indirect |= parent.indirect && in_operand && !extent_of(problem, slot).empty();
  };
  for (const Slot slot : kMatrixSlots) place(slot, problem.layout(slot).alignment);
  place(Slot::x, problem.x.alignment);
  problem = normalized(problem);
  if (!is_empty(problem)) steps.emplace_back(child);
}

View view_at(const Problem& problem, Slot slot, Index row, Index column) {
  return {slot, (row + column * layout_of(problem, slot).ld) * size_of(type_of(problem, slot))};
}

MatrixArgument matrix_argument(const Problem& problem, Slot slot, Index row, Index column) {
  const Layout layout = layout_of(problem, slot);
  return {view_at(problem, slot, row, column), layout.ld, layout.stride};
}

ScalarArgument alpha_argument(const Problem& problem) {
  const Type type = accumulator_of(problem.type);
  return {.type = type, .source = ScalarArgument::Source::alpha, .real = alpha_type(problem) != type};
}

ScalarArgument beta_argument(const Problem& problem) {
  const Type type = accumulator_of(problem.type);
  return {.type = type, .source = ScalarArgument::Source::beta, .real = beta_type(problem) != type};
}

ScalarArgument reports_nan_argument(const Problem& problem) {
  return {.type = problem.type, .source = ScalarArgument::Source::reports_nan};
}

ScalarArgument constant_argument(const Problem& problem, double value) {
  return {.type = accumulator_of(problem.type), .constant = value};
}

void rebase(Launch& launch, const Child& child, Index scratch_offset) {
  const auto rebase_view = [&](View& view) {
    if (view.slot == Slot::scratch) {
      view.offset += scratch_offset;
    } else if (view.slot <= Slot::bias || view.slot == Slot::pivots || view.slot == Slot::x) {
      view = {child.view(view.slot).slot, child.view(view.slot).offset + view.offset};
    }
  };
  for (Argument& argument : launch.arguments) {
    if (auto* matrix = std::get_if<MatrixArgument>(&argument)) rebase_view(matrix->view);
    if (auto* map = std::get_if<TensorMapArgument>(&argument)) rebase_view(map->view);
    auto* scalar = std::get_if<ScalarArgument>(&argument);
    using enum ScalarArgument::Source;
    if (scalar != nullptr && (scalar->source == alpha || scalar->source == beta)) {
      const ScalarArgument& given = scalar->source == alpha ? child.alpha : child.beta;
      *scalar = {scalar->type,
                 given.source,
                 given.constant,
                 scalar->conjugate != given.conjugate,
                 scalar->real || given.real,
                 scalar->nonzero || given.nonzero};
    }
  }
}

}  // namespace tw
