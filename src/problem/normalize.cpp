#include <algorithm>
#include <bit>

#include "problem/error.hpp"
#include "problem/gram.hpp"
#include "problem/operation.hpp"

namespace tw {
namespace {

/// Keeps every byte offset, and the sum of a few, inside 64 bits.
constexpr double kMaxSpanElements = 0x1p56;

void require_size(Index size, std::string_view field) {
  require(size >= 0 && size <= kMaxSize, "{} is {}, but must be from 0 to {}", field, size, kMaxSize);
}

/// `f32, f64, c32 or c64`.
std::string listed(Set<Type> types) {
  std::string text;
  for (Type type = Type::none; type <= Type::i64; type = static_cast<Type>(static_cast<int>(type) + 1)) {
    if (types.contains(type)) text += fmt::format("{}{}", text.empty() ? "" : ", ", name(type));
  }
  const std::size_t last = text.rfind(", ");
  return last == std::string::npos ? text : text.replace(last, 2, " or ");
}

void normalize_types(Problem& p, const Operation& operation) {
  require(kInputTypes.contains(p.type), "type must be one of f16 bf16 tf32 f32 f64 c32 c64 i8 e4m3");
  if (!operation.types.contains(p.type))
    fail(TW_INVALID_ARGUMENT, "type is {}, but {} takes {}", name(p.type), operation.name,
         listed(operation.types));
  if (p.out_type == Type::none || (p.type == Type::tf32 && p.out_type == Type::tf32)) {
    p.out_type = default_output_of(p.type);
  }
  require(is_output_of(p.type, p.out_type), "out_type {} does not go with type {}", name(p.out_type),
          name(p.type));

  const bool fusable = can_fuse(p.op, p.type);
  require(fusable || !p.bias, "bias needs a GEMM of real floating-point type");
  require(fusable || p.activation == Activation::none, "activation needs a GEMM of real floating-point type");
  // Any operation may have products inside it, which pedantic math must reach.
  const bool math_applies =
      p.math == Math::pedantic
          ? real_of(p.type) == Type::f32
          : operation.has(Field::math) && (p.math == Math::split ? p.type == Type::f32 : is_complex(p.type));
  if (!math_applies) p.math = Math::full;
}

void normalize_options(Problem& p, const Operation& operation) {
  if (!operation.has(Field::trans_a)) p.trans_a = Trans::n;
  if (!operation.has(Field::trans_b)) p.trans_b = Trans::n;
  if (!operation.has(Field::side)) p.side = Side::left;
  if (!operation.has(Field::uplo)) p.uplo = Uplo::lower;
  if (!operation.has(Field::diag)) p.diag = Diag::non_unit;
  if (!operation.has(Field::m)) p.m = p.n;
  if (!operation.has(Field::k)) p.k = 0;
  if (operation.beta == ScalarKind::absent) p.reads_c = false;
  if (!operation.has(Field::wide_pivots)) p.wide_pivots = false;
  if (!operation.has(Field::band)) p.kl = p.ku = 0;
  if (!operation.has(Field::conjugated) || !is_complex(p.type)) p.conjugated = false;
  if (!operation.has(Field::vectors) || (p.vectors == Vectors::full && p.m == p.n))
    p.vectors = Vectors::economy;
  if (!operation.has(Field::batch_invariant)) p.batch_invariant = false;
  if (!operation.has(Field::gram) || p.type == Type::i8 || p.k == 0 || p.batch_invariant) p.gram = false;
  for (Trans* trans : {&p.trans_a, &p.trans_b}) {
    if (*trans == Trans::c && !is_complex(p.type)) *trans = Trans::t;
  }
  if (operation.validate != nullptr) operation.validate(p);
}

/// `layout` is a Layout or a VectorLayout, and `dense` the elements that one matrix or vector spans.
void normalize_batch(const Problem& p, auto& layout, char letter, Index dense, int element) {
  const char* const noun = letter <= 'd' ? "matrix" : "vector";
  if (layout.stride == Layout::kDense) layout.stride = dense;
  if (p.batch <= 1) layout.stride = 0;
  require(layout.stride >= 0, "stride_{} is {}, but cannot be negative", letter, layout.stride);
  require(1.0 * layout.stride * p.batch + 1.0 * dense < kMaxSpanElements,
          "{} {} spans more than 2^56 elements", noun, letter);
  require(layout.alignment > 0 && std::has_single_bit(static_cast<unsigned>(layout.alignment)),
          "align_{} is {}, but must be a power of two", letter, layout.alignment);
  require(layout.alignment >= element, "{} {} is aligned to {} bytes, but its elements need {}", noun, letter,
          layout.alignment, element);
  layout.alignment = std::min(layout.alignment, kMaxAlignment);
}

void normalize_vector(Problem& p, Slot slot) {
  const char letter = slot == Slot::x ? 'x' : 'y';
  const Operand* const operand = operation_of(p.op).operand(slot);
  VectorLayout& layout = p.vector(slot);
  if (operand == nullptr) {
    layout = {};
    return;
  }
  require(layout.inc >= -kMaxSize && layout.inc <= kMaxSize, "inc{} is {}, but must be from -{} to {}",
          letter, layout.inc, kMaxSize, kMaxSize);
  require(layout.inc != 0 || operand->may_repeat, "inc{} cannot be 0 in {}", letter, name(p.op));
  const Index length = operand->extent(p).columns;
  if (length == 0) layout = {layout.inc};
  normalize_batch(p, layout, letter, std::abs(layout.inc) * length, size_of(operand->type(p)));
  require(layout.stride > 0 || p.batch <= 1 || p.indirect || length == 0 || !operand->is_written(),
          "stride_{} is 0, so the results of the batch would overwrite each other", letter);
}

void normalize_layout(Problem& p, Slot slot) {
  const char letter = "abcd"[static_cast<int>(slot)];
  const Extent extent = extent_of(p, slot);
  const int element = size_of(type_of(p, slot));
  const Index least = std::max<Index>(extent.rows, 1);
  Layout& layout = p.layout(slot);
  if (extent.empty()) layout = {};
  if (!extent.empty() && operation_of(p.op).operand(slot)->is_packed) layout.ld = 1;
  if (layout.ld == Layout::kDense) layout.ld = least;
  require(layout.ld >= least && layout.ld <= kMaxSize, "ld{} is {}, but must be from {} to {}", letter,
          layout.ld, least, kMaxSize);
  normalize_batch(p, layout, letter, layout.ld * extent.columns, element);
}

/// B's layout defaults to A's.
void normalize_gram(Problem& p) {
  if (p.b == Layout{}) p.b = p.a;
  for (const Slot slot : {Slot::a, Slot::b}) normalize_layout(p, slot);
  require(
      has_gram_form(p),
      "gram is 1, so m must equal n, just one of trans_a and trans_b must be N, and B must lie as A does");
}

}  // namespace

Problem normalized(Problem p) {
  const Operation& operation = operation_of(p.op);
  normalize_types(p, operation);
  normalize_options(p, operation);
  require_size(p.n, "n");
  require_size(p.m, "m");
  require_size(p.k, "k");
  require_size(p.kl, "kl");
  require_size(p.ku, "ku");
  require_size(p.batch, "batch");
  if (!operation.has(Field::separate_d) || p.d == Layout{}) p.d = p.c;
  if (p.gram) normalize_gram(p);
  for (const Slot slot : kMatrixSlots) normalize_layout(p, slot);
  for (const Slot slot : kVectorSlots) normalize_vector(p, slot);
  for (const Operand& operand : operation.operands) {
    if (p.batch <= 1 || p.indirect || !operand.is_written() || !is_matrix(operand.slot)) continue;
    require(p.layout(operand.slot).stride > 0 || operand.extent(p).empty(),
            "stride_{} is 0, so the results of the batch would overwrite each other",
            operand.slot == Slot::d && p.c == p.d ? 'c' : "abcd"[static_cast<int>(operand.slot)]);
  }
  return p;
}

}  // namespace tw
