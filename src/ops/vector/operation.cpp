#include "ops/vector/operation.hpp"

#include <algorithm>

namespace tw::vector {
namespace {

constexpr Set<Type> kRealTypes = {Type::f32, Type::f64};
constexpr Set<Type> kComplexTypes = {Type::c32, Type::c64};

Type real_type(const Problem& p) { return real_of(p.type); }
Extent one_element(const Problem& /*p*/) { return {1, 1}; }
/// ROTM's flag and matrix.
Extent five_elements(const Problem& /*p*/) { return {5, 1}; }
Extent n_elements(const Problem& p) { return {1, p.n}; }
/// To SCAL, ASUM and IAMAX, a vector is empty unless its increment is positive.
Extent forward_elements(const Problem& p) { return {1, p.x.inc > 0 ? p.n : 0}; }

Operand level1_vector(Slot slot, Access access, Extent (*extent)(const Problem&) = n_elements) {
  return {.slot = slot,
          .name = slot == Slot::x ? "x" : "y",
          .access = access,
          .extent = extent,
          .may_repeat = access == Access::read || extent == forward_elements};
}

Operation level1(Op op, std::string_view name, Set<Type> types, std::vector<Operand> operands,
                 ScalarKind alpha = ScalarKind::absent, ScalarKind beta = ScalarKind::absent) {
  return {.op = op,
          .name = name,
          .types = types,
          .alpha = alpha,
          .beta = beta,
          .operands = std::move(operands),
          .multiply_adds = [](const Problem& p) { return 1.0 * length_of(p, Slot::x); },
          .transpose = [](Problem& /*p*/) { return false; }};
}

std::vector<Operation> level1_operations() {
  using enum Access;
  const Operand x = level1_vector(Slot::x, read);
  const Operand y = level1_vector(Slot::y, read);
  const Operand new_x = level1_vector(Slot::x, updated);
  const Operand new_y = level1_vector(Slot::y, updated);
  const Operand forward_x = level1_vector(Slot::x, read, forward_elements);
  const auto single = [](Slot slot, std::string_view name, Access access) {
    return Operand{slot, name, access, one_element};
  };
  const auto typed = [](Operand operand, Type (*type)(const Problem&)) {
    operand.type = type;
    return operand;
  };
  const Operand result = single(Slot::result, "the result", written);
  return {level1(Op::swap, "swap", kBlasTypes, {new_x, new_y}),
          level1(Op::scal, "scal", kBlasTypes, {level1_vector(Slot::x, updated, forward_elements)},
                 ScalarKind::any),
          level1(Op::copy, "copy", kBlasTypes, {x, level1_vector(Slot::y, written)}),
          level1(Op::axpy, "axpy", kBlasTypes, {x, new_y}, ScalarKind::any),
          level1(Op::rot, "rot", kBlasTypes, {new_x, new_y}, ScalarKind::real, ScalarKind::real),
          level1(Op::rotm, "rotm", kRealTypes, {new_x, new_y, {Slot::a, "param", read, five_elements}}),
          level1(Op::rotg, "rotg", kBlasTypes,
                 {single(Slot::a, "a", updated), single(Slot::b, "b", updated),
                  typed(single(Slot::x, "c", written), real_type), single(Slot::y, "s", written)}),
          level1(Op::rotmg, "rotmg", kRealTypes,
                 {single(Slot::a, "d1", updated),
                  single(Slot::b, "d2", updated),
                  single(Slot::x, "x1", updated),
                  single(Slot::y, "y1", read),
                  {Slot::result, "param", updated, five_elements}}),
          level1(Op::dot, "dot", kRealTypes, {x, y, result}),
          level1(Op::dotu, "dotu", kComplexTypes, {x, y, result}),
          level1(Op::dotc, "dotc", kComplexTypes, {x, y, result}),
          level1(Op::nrm2, "nrm2", kBlasTypes, {x, typed(result, real_type)}),
          level1(Op::asum, "asum", kBlasTypes, {forward_x, typed(result, real_type)}),
          level1(Op::iamax, "iamax", kBlasTypes,
                 {forward_x, typed(result, [](const Problem&) { return Type::i32; })})};
}

Extent extent_of_matrix(const Problem& p) {
  const auto [below, above] = diagonals_of(p);
  if (storage_of(p.op) == Storage::packed) return {1, p.n * (p.n + 1) / 2};
  return {storage_of(p.op) == Storage::band && p.m > 0 ? below + above + 1 : p.m, p.n};
}

// BLAS does nothing, and does not even scale y, where A is empty.
Extent along_column(const Problem& p) { return {1, p.n > 0 ? p.m : 0}; }
Extent along_row(const Problem& p) { return {1, p.m > 0 ? p.n : 0}; }
Extent extent_of_factor(const Problem& p) { return p.trans_a == Trans::n ? along_row(p) : along_column(p); }
Extent extent_of_product(const Problem& p) { return p.trans_a == Trans::n ? along_column(p) : along_row(p); }

double level2_multiply_adds(const Problem& p) {
  const Extent extent = extent_of_matrix(p);
  const bool is_half = storage_of(p.op) == Storage::full && structure_of(p.op) != Structure::general;
  const bool uses_twice = is_mirrored(p.op) && !kRank1Updates.contains(p.op);
  return (is_half ? 0.5 : 1) * (uses_twice ? 2 : 1) * extent.rows * extent.columns;
}

/// The transpose of a Hermitian matrix is its conjugate, and A' transposed is A conjugated.
bool transpose_matrix(Problem& p) {
  std::swap(p.m, p.n);
  std::swap(p.kl, p.ku);
  p.uplo = flipped(p.uplo);
  p.conjugated = structure_of(p.op) == Structure::hermitian || p.trans_a == Trans::c || p.op == Op::gerc;
  if (operation_of(p.op).has(Field::trans_a)) p.trans_a = p.trans_a == Trans::n ? Trans::t : Trans::n;
  return (kGeneralUpdates | kRank2Updates).contains(p.op);
}

Set<Field> level2_fields(Op op) {
  const bool is_general = structure_of(op) == Structure::general;
  Set<Field> fields = {is_general ? Field::m : Field::uplo, Field::conjugated};
  if (storage_of(op) == Storage::band) fields.insert(is_general ? Field::band : Field::k);
  if (!is_mirrored(op) && !kUpdates.contains(op)) fields.insert(Field::trans_a);
  if (kTriangular.contains(op)) fields.insert(Field::diag);
  return fields;
}

Operation level2(Op op, std::string_view name) {
  using enum Access;
  const Structure structure = structure_of(op);
  Operation operation{.op = op,
                      .name = name,
                      .fields = level2_fields(op),
                      .multiply_adds = level2_multiply_adds,
                      .transpose = transpose_matrix};
  if (structure == Structure::symmetric || op == Op::ger) operation.types = kRealTypes;
  if (structure == Structure::hermitian || op == Op::geru || op == Op::gerc) operation.types = kComplexTypes;
  const Operand a{.slot = Slot::a,
                  .name = "A",
                  .access = kUpdates.contains(op) ? updated : read,
                  .extent = extent_of_matrix,
                  .structure = storage_of(op) == Storage::full ? structure : Structure::general,
                  .is_packed = storage_of(op) == Storage::packed};
  if (kProducts.contains(op)) {
    operation.alpha = operation.beta = ScalarKind::any;
    operation.operands = {
        a, {Slot::x, "x", read, extent_of_factor}, {Slot::y, "y", updated, extent_of_product}};
  } else if (kTriangular.contains(op)) {
    operation.operands = {a, {Slot::x, "x", updated, n_elements}};
  } else {
    const bool has_y = !kRank1Updates.contains(op);
    operation.alpha = has_y ? ScalarKind::any : ScalarKind::real;
    operation.operands = {a, {Slot::x, "x", read, along_column}};
    if (has_y) operation.operands.push_back({Slot::y, "y", read, along_row});
  }
  return operation;
}

}  // namespace

std::vector<Operation> operations() {
  using enum Op;
  constexpr std::pair<Op, std::string_view> kLevel2[] = {
      {gemv, "gemv"}, {gbmv, "gbmv"}, {symv, "symv"}, {sbmv, "sbmv"}, {spmv, "spmv"},
      {hemv, "hemv"}, {hbmv, "hbmv"}, {hpmv, "hpmv"}, {trmv, "trmv"}, {tbmv, "tbmv"},
      {tpmv, "tpmv"}, {trsv, "trsv"}, {tbsv, "tbsv"}, {tpsv, "tpsv"}, {ger, "ger"},
      {geru, "geru"}, {gerc, "gerc"}, {syr, "syr"},   {spr, "spr"},   {her, "her"},
      {hpr, "hpr"},   {syr2, "syr2"}, {spr2, "spr2"}, {her2, "her2"}, {hpr2, "hpr2"}};
  std::vector<Operation> all = level1_operations();
  for (const auto& [op, name] : kLevel2) all.push_back(level2(op, name));
  return all;
}

}  // namespace tw::vector
