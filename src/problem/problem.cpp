#include "problem/problem.hpp"

#include <algorithm>
#include <utility>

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

Signature signature_of(Op op) {
  switch (op) {
    case Op::gemm:
      return {.m = true, .k = true, .trans_a = true, .trans_b = true, .b = true, .c = true};
    case Op::gemmt:
      return {.k = true, .trans_a = true, .trans_b = true, .uplo = true, .b = true, .c = true};
    case Op::symm:
    case Op::hemm:
      return {.m = true, .side = true, .uplo = true, .b = true, .c = true};
    case Op::syrk:
    case Op::herk:
      return {.k = true, .trans_a = true, .uplo = true, .c = true};
    case Op::syr2k:
    case Op::her2k:
      return {.k = true, .trans_a = true, .uplo = true, .b = true, .c = true};
    case Op::trmm:
    case Op::trsm:
      return {.m = true, .trans_a = true, .side = true, .uplo = true, .diag = true, .b = true};
    case Op::trtri:
      return {.uplo = true, .diag = true};
  }
  return {};
}

Extent extent_of(const Problem& p, Slot slot) {
  const Signature has = signature_of(p.op);
  const auto stored = [](Trans trans, Index rows, Index columns) {
    return trans == Trans::n ? Extent{rows, columns} : Extent{columns, rows};
  };
  const Index order = p.side == Side::left ? p.m : p.n;
  switch (slot) {
    case Slot::a:
      return has.k ? stored(p.trans_a, p.m, p.k) : Extent{order, order};
    case Slot::b:
      if (!has.b) return {};
      if (has.trans_b) return stored(p.trans_b, p.k, p.n);
      return has.k ? stored(p.trans_a, p.n, p.k) : Extent{p.m, p.n};
    case Slot::c:
    case Slot::d:
      return has.c ? Extent{p.m, p.n} : Extent{};
    case Slot::bias:
      return p.bias ? Extent{p.m, 1} : Extent{};
    case Slot::scale_a:
    case Slot::scale_b:
      return p.type == Type::e4m3 ? Extent{1, 1} : Extent{};
    case Slot::scratch:
      break;
  }
  return {};
}

Type type_of(const Problem& p, Slot slot) {
  if (slot == Slot::a || slot == Slot::b) return p.type;
  return slot == Slot::scale_a || slot == Slot::scale_b ? Type::f32 : p.out_type;
}

Slot output_of(const Problem& p) {
  const Signature has = signature_of(p.op);
  if (has.c) return Slot::d;
  return has.b ? Slot::b : Slot::a;
}

Index span_of(const Problem& p, Slot slot) {
  const Extent extent = extent_of(p, slot);
  if (extent.empty() || p.batch == 0) return 0;
  if (slot > Slot::d) return extent.rows;
  const Layout& layout = p.layout(slot);
  return (p.batch - 1) * layout.stride + (extent.columns - 1) * layout.ld + extent.rows;
}

int column_alignment(const Problem& p, Slot slot) {
  const Layout& layout = p.layout(slot);
  const Index ld = extent_of(p, slot).columns > 1 ? layout.ld : 0;
  return std::min(layout.alignment, alignment_of((ld | layout.stride) * size_of(type_of(p, slot))));
}

Type alpha_type(const Problem& p) { return p.op == Op::herk ? real_of(p.type) : accumulator_of(p.type); }

Type beta_type(const Problem& p) { return p.op == Op::her2k ? real_of(p.type) : alpha_type(p); }

bool is_empty(const Problem& p) { return p.m == 0 || p.n == 0 || p.batch == 0; }

double flops_of(const Problem& p) {
  const Index depth = signature_of(p.op).k ? p.k : extent_of(p, Slot::a).rows;
  const double full = (is_complex(p.type) ? 8.0 : 2.0) * p.m * p.n * depth * p.batch;
  switch (p.op) {
    case Op::gemmt:
    case Op::syrk:
    case Op::herk:
    case Op::trmm:
    case Op::trsm:
      return full / 2;
    case Op::trtri:
      return full / 6;
    default:
      return full;
  }
}

double bytes_of(const Problem& p) {
  const Signature has = signature_of(p.op);
  const Slot triangle = has.k ? Slot::d : Slot::a;
  double bytes = 0;
  for (const Slot slot : {Slot::a, Slot::b, Slot::d}) {
    const Extent extent = extent_of(p, slot);
    const bool shared = p.layout(slot).stride == 0 && !p.indirect;
    const double share = has.uplo && slot == triangle ? 0.5 : 1;
    const double passes = !has.c && slot == output_of(p) ? 2 : 1;
    bytes +=
        share * passes * extent.rows * extent.columns * size_of(type_of(p, slot)) * (shared ? 1 : p.batch);
  }
  return bytes;
}

}  // namespace tw
