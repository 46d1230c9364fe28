#include "problem/problem.hpp"

#include <algorithm>
#include <utility>

#include "problem/operation.hpp"

namespace tw {

const Layout& Problem::layout(Slot slot) const {
  switch (slot) {
    case Slot::a:
      return a;
    case Slot::b:
      return b;
    case Slot::c:
      return c;
    default:
      return d;
  }
}

Layout& Problem::layout(Slot slot) { return const_cast<Layout&>(std::as_const(*this).layout(slot)); }

std::size_t ProblemHash::operator()(const Problem& p) const {
  const auto options = static_cast<Index>(p.op) << 16 | static_cast<Index>(p.type) << 8 |
                       static_cast<Index>(p.trans_a) << 4 | static_cast<Index>(p.trans_b);
  std::uint64_t hash = 0;
  for (const Index word : {options, p.m, p.n, p.k, p.batch, p.a.ld, p.b.ld, p.d.ld, p.a.stride, p.b.stride}) {
    hash = (hash ^ static_cast<std::uint64_t>(word)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash;
}

Extent extent_of(const Problem& p, Slot slot) {
  const Operand* const operand = operation_of(p.op).operand(slot);
  return operand != nullptr ? operand->extent(p) : Extent{};
}

Type type_of(const Problem& p, Slot slot) {
  const Operand* const operand = operation_of(p.op).operand(slot);
  return operand != nullptr ? operand->type(p) : p.type;
}

Layout layout_of(const Problem& p, Slot slot) {
  if (is_matrix(slot)) return p.layout(slot);
  if (is_vector(slot)) return {std::abs(p.vector(slot).inc), p.vector(slot).stride, p.vector(slot).alignment};
  const Index length = extent_of(p, slot).rows;
  return {length, length == 0 || operation_of(p.op).operand(slot)->is_shared ? 0 : length};
}

Slot output_of(const Problem& p) {
  return std::ranges::find_if(operation_of(p.op).operands, &Operand::is_written)->slot;
}

Index span_of(const Problem& p, Slot slot) {
  const Extent extent = extent_of(p, slot);
  if (extent.empty() || p.batch == 0) return 0;
  const Layout layout = layout_of(p, slot);
  return (p.batch - 1) * layout.stride + (extent.columns - 1) * layout.ld + extent.rows;
}

int column_alignment(const Problem& p, Slot slot) {
  const Layout& layout = p.layout(slot);
  const Index ld = extent_of(p, slot).columns > 1 ? layout.ld : 0;
  return std::min(layout.alignment, alignment_of((ld | layout.stride) * size_of(type_of(p, slot))));
}

Type alpha_type(const Problem& p) {
  return operation_of(p.op).alpha == ScalarKind::real ? real_of(p.type) : accumulator_of(p.type);
}

Type beta_type(const Problem& p) {
  return operation_of(p.op).beta == ScalarKind::real ? real_of(p.type) : accumulator_of(p.type);
}

bool can_fuse(Op op, Type type) {
  return operation_of(op).has(Field::epilogue) && !is_complex(type) && type != Type::i8;
}

bool is_empty(const Problem& p) {
  return p.batch == 0 || std::ranges::none_of(operation_of(p.op).operands, [&](const Operand& operand) {
           return operand.is_written() && !operand.extent(p).empty();
         });
}

double flops_of(const Problem& p) {
  return (is_complex(p.type) ? 8.0 : 2.0) * operation_of(p.op).multiply_adds(p) * p.batch;
}

double bytes_of(const Problem& p) {
  double bytes = 0;
  for (const Operand& operand : operation_of(p.op).operands) {
    if (!has_layout(operand.slot) || (operand.slot == Slot::c && !p.reads_c) ||
        (operand.slot == Slot::b && p.gram))
      continue;
    const Extent extent = operand.extent(p);
    const bool shared = layout_of(p, operand.slot).stride == 0 && !p.indirect;
    const double share = operand.structure == Structure::general ? 1 : 0.5;
    const bool is_overwritten = operation_of(p.op).beta == ScalarKind::any && !p.reads_c;
    const double passes = operand.access == Access::updated && !is_overwritten ? 2 : 1;
    bytes +=
        share * passes * extent.rows * extent.columns * size_of(operand.type(p)) * (shared ? 1 : p.batch);
  }
  return bytes;
}

}  // namespace tw
