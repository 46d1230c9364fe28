#include <algorithm>
#include <bit>

#include "problem/error.hpp"
#include "problem/problem.hpp"

namespace tw {
namespace {

/// Keeps every byte offset, and the sum of a few, inside 64 bits.
constexpr double kMaxSpanElements = 0x1p56;

void require_size(Index size, std::string_view field) {
  require(size >= 0 && size <= kMaxSize, "{} is {}, but must be from 0 to {}", field, size, kMaxSize);
}

void normalize_types(Problem& p) {
  require(p.type != Type::none && p.type != Type::i32,
          "type must be one of f16 bf16 tf32 f32 f64 c32 c64 i8 e4m3");
  if (p.op != Op::gemm)
    require(is_blas_type(p.type), "type is {}, but {} takes f32, f64, c32 or c64", name(p.type), name(p.op));
  if (p.op == Op::hemm || p.op == Op::herk || p.op == Op::her2k) {
    require(is_complex(p.type), "type is {}, but {} takes c32 or c64", name(p.type), name(p.op));
  }
  if (p.out_type == Type::none || (p.type == Type::tf32 && p.out_type == Type::tf32)) {
    p.out_type = default_output_of(p.type);
  }
  require(is_output_of(p.type, p.out_type), "out_type {} does not go with type {}", name(p.out_type),
          name(p.type));

  const bool fusable = can_fuse(p.op, p.type);
  require(fusable || !p.bias, "bias needs a GEMM of real floating-point type");
  require(fusable || p.activation == Activation::none, "activation needs a GEMM of real floating-point type");
  if (p.op != Op::gemm || p.type != Type::f32) p.math = Math::full;
}

void normalize_options(Problem& p) {
  const Signature has = signature_of(p.op);
  if (!has.trans_a) p.trans_a = Trans::n;
  if (!has.trans_b) p.trans_b = Trans::n;
  if (!has.side) p.side = Side::left;
  if (!has.uplo) p.uplo = Uplo::lower;
  if (!has.diag) p.diag = Diag::non_unit;
  if (!has.m) p.m = p.n;
  if (!has.k) p.k = 0;
  for (Trans* trans : {&p.trans_a, &p.trans_b}) {
    if (*trans == Trans::c && !is_complex(p.type)) *trans = Trans::t;
  }
  if (p.op == Op::syrk || p.op == Op::syr2k)
    require(p.trans_a != Trans::c, "trans_a must be N or T for {}", name(p.op));
  if (p.op == Op::herk || p.op == Op::her2k)
    require(p.trans_a != Trans::t, "trans_a must be N or C for {}", name(p.op));
}

void normalize_layout(Problem& p, Slot slot) {
  const char letter = "abcd"[static_cast<int>(slot)];
  const Extent extent = extent_of(p, slot);
  const int element = size_of(type_of(p, slot));
  const Index least = std::max<Index>(extent.rows, 1);
  Layout& layout = p.layout(slot);
  if (extent.empty()) layout = {};
  if (layout.ld == Layout::kDense) layout.ld = least;
  require(layout.ld >= least && layout.ld <= kMaxSize, "ld{} is {}, but must be from {} to {}", letter,
          layout.ld, least, kMaxSize);
  if (layout.stride == Layout::kDense) layout.stride = layout.ld * extent.columns;
  if (p.batch <= 1) layout.stride = 0;
  require(layout.stride >= 0, "stride_{} is {}, but cannot be negative", letter, layout.stride);
  require(1.0 * layout.stride * p.batch + 1.0 * layout.ld * extent.columns < kMaxSpanElements,
          "matrix {} spans more than 2^56 elements", letter);
  require(layout.alignment > 0 && std::has_single_bit(static_cast<unsigned>(layout.alignment)),
          "align_{} is {}, but must be a power of two", letter, layout.alignment);
  require(layout.alignment >= element, "matrix {} is aligned to {} bytes, but its elements need {}", letter,
          layout.alignment, element);
  layout.alignment = std::min(layout.alignment, kMaxAlignment);
}

}  // namespace

Problem normalized(Problem p) {
  normalize_types(p);
  normalize_options(p);
  require_size(p.n, "n");
  require_size(p.m, "m");
  require_size(p.k, "k");
  require_size(p.batch, "batch");
  if (p.op != Op::gemm || p.d == Layout{}) p.d = p.c;
  for (const Slot slot : kMatrixSlots) normalize_layout(p, slot);
  const Slot output = output_of(p);
  require(p.batch <= 1 || p.indirect || is_empty(p) || p.layout(output).stride > 0,
          "stride_{} is 0, so the results of the batch would overwrite each other",
          output == Slot::d && p.c == p.d ? 'c' : "abcd"[static_cast<int>(output)]);
  return p;
}

}  // namespace tw
