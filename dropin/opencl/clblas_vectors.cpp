// clBLAS's levels 1 and 2, with its statuses.

#include "opencl/clblas.hpp"
#include "opencl/vector_call.hpp"
#include "problem/operation.hpp"

namespace tw::dropin {
namespace {

/// clBLAS reports every vector, result and scratch buffer as X or as Y. Each status for X is followed by Y's.
enum class Blame : std::uint8_t { x, y };

clblasStatus check_vector(const tw_vector& vector, Index length, Type type, Blame blame) {
  const auto status = [blame](clblasStatus for_x) {
    return static_cast<clblasStatus>(for_x + static_cast<int>(blame));
  };
  if (vector.inc == 0) return status(clblasInvalidIncX);
  const std::optional<Index> elements = elements_in(vector.data, size_of(type));
  if (!elements) return status(clblasInvalidVecX);
  const Index span = (length - 1) * std::abs(vector.inc) + 1;
  return vector.offset < 0 || vector.offset > *elements - span ? status(clblasInsufficientMemVecX)
                                                               : clblasSuccess;
}

clblasStatus check_operand(const tw_call& call, const Problem& named, Slot slot) {
  Extent extent = extent_of(named, slot);
  const Type type = type_of(named, slot);
  const auto check_values = [&](const auto& given, Blame blame) {
    return check_vector({given.data, given.offset, 1}, extent.rows, type, blame);
  };
  if (slot == Slot::x) return check_vector(call.x, extent.columns, type, Blame::x);
  if (slot == Slot::y) return check_vector(call.y, extent.columns, type, Blame::y);
  if (slot == Slot::result)
    return check_values(call.result, call.op == TW_ASUM || call.op == TW_IAMAX ? Blame::x : Blame::y);
  if (slot == Slot::b) return check_values(call.b, Blame::y);
  if (call.op < TW_GEMV) return check_values(call.a, call.op == TW_ROTM ? Blame::y : Blame::x);
  if (call.layout == TW_ROW_MAJOR) {
    Problem transposed = named;
    transpose_problem(transposed);
    extent = extent_of(transposed, slot);
  }
  return check_matrix(call.a, slot, extent, size_of(type));
}

/// We bring our own scratch and leave the caller's alone, but a program that runs here must also run on
/// clBLAS.
clblasStatus check_scratch(const tw_call& call, void* scratch) {
  const auto type = static_cast<Type>(call.type);
  switch (call.op) {
    case TW_DOT:
    case TW_DOTU:
    case TW_DOTC:
    case TW_ASUM:
      return check_vector({scratch, 0, 1}, call.n, type, Blame::x);
    case TW_NRM2:
      return check_vector({scratch, 0, 1}, 2 * call.n, type, Blame::x);
    case TW_IAMAX:
      return check_matrix({scratch, 0, 1}, Slot::a, {1, 2 * call.n}, size_of(type));
    case TW_TRMV:
    case TW_TBMV:
    case TW_TPMV:
      return check_vector({scratch, 0, call.x.inc}, call.n, type, Blame::y);
    default:
      return clblasSuccess;
  }
}

clblasStatus check_vector_call(tw_call& call, void* scratch) {
  if (!operation_of(static_cast<Op>(call.op)).has(Field::m)) call.m = call.n;
  const auto [least, most] = std::minmax({call.m - 1, call.n - 1, call.k, call.kl, call.ku});
  if (least < 0 || most >= kMaxSize) return clblasInvalidDim;
  const Problem named{.op = static_cast<Op>(call.op),
                      .type = static_cast<Type>(call.type),
                      .trans_a = static_cast<Trans>(call.trans_a),
                      .m = call.m,
                      .n = call.n,
                      .k = call.k,
                      .kl = call.kl,
                      .ku = call.ku};
  for (const Operand& operand : operation_of(named.op).operands) {
    if (const clblasStatus status = check_operand(call, named, operand.slot)) return status;
  }
  if (const clblasStatus status = check_scratch(call, scratch)) return status;
  if (call.op == TW_NRM2 && call.x.inc < 0) call.n = 0;  // clBLAS gives 0, as BLAS did before 3.10
  if (call.op == TW_ROTM) call.a.ld = 5;
  return clblasSuccess;
}

OperandCheck check_with(void* scratch) {
  return [scratch](tw_call& call) { return check_vector_call(call, scratch); };
}

}  // namespace
}  // namespace tw::dropin

#define TW_DECLARE_OPTION TW_CLBLAS_OPTION
#define TW_INCREMENT int
#define TW_DECLARE_SCRATCH() , cl_mem scratch
#define TW_FORWARD_SCRATCH() , scratch
#define TW_READ_SCRATCH() , read.scratch = scratch

#define TW_ROT_FORM(P, T) TW_COPY_FORM(P, T), P##SCALAR(T, alpha), P##SCALAR(T, beta)
#define TW_ROTM_FORM(P, T) TW_COPY_FORM(P, T), P##BUFFER(a)
#define TW_ROTG_FORM(P, T) P##BUFFER(a), P##BUFFER(b), P##BUFFER(x), P##BUFFER(y)
#define TW_ROTMG_FORM(P, T) TW_ROTG_FORM(P, T), P##BUFFER(result)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define TW_CLBLAS_VECTOR_ROUTINE(name, op, form, type, scalar)                                              \
  clblasStatus clblas##name(form(TW_DECLARE_, TW_SCALAR_##scalar), cl_uint count, cl_command_queue* queues, \
                            cl_uint wait_count, const cl_event* wait_list, cl_event* events) {              \
    tw::dropin::VectorReader read(tw::Op::op, tw::Type::type, tw::dropin::kClblasCodes);                    \
    form(TW_READ_, );                                                                                       \
    return tw::dropin::enter_clblas(read.call, tw::dropin::check_with(read.scratch),                        \
                                    {count, queues, wait_count, wait_list, events}, form(TW_FORWARD_, ));   \
  }

TW_VECTOR_ROUTINES(TW_CLBLAS_VECTOR_ROUTINE)
TW_CLBLAS_VECTOR_ROUTINE(Csscal, scal, TW_SCAL_FORM, c32, f32)
TW_CLBLAS_VECTOR_ROUTINE(Zdscal, scal, TW_SCAL_FORM, c64, f64)
TW_CLBLAS_VECTOR_ROUTINE(iSamax, iamax, TW_NORM_FORM, f32, f32)
TW_CLBLAS_VECTOR_ROUTINE(iDamax, iamax, TW_NORM_FORM, f64, f64)
TW_CLBLAS_VECTOR_ROUTINE(iCamax, iamax, TW_NORM_FORM, c32, c32)
TW_CLBLAS_VECTOR_ROUTINE(iZamax, iamax, TW_NORM_FORM, c64, c64)
TW_CLBLAS_VECTOR_ROUTINE(Srot, rot, TW_ROT_FORM, f32, f32)
TW_CLBLAS_VECTOR_ROUTINE(Drot, rot, TW_ROT_FORM, f64, f64)
TW_CLBLAS_VECTOR_ROUTINE(Csrot, rot, TW_ROT_FORM, c32, f32)
TW_CLBLAS_VECTOR_ROUTINE(Zdrot, rot, TW_ROT_FORM, c64, f64)
TW_CLBLAS_VECTOR_ROUTINE(Srotg, rotg, TW_ROTG_FORM, f32, f32)
TW_CLBLAS_VECTOR_ROUTINE(Drotg, rotg, TW_ROTG_FORM, f64, f64)
TW_CLBLAS_VECTOR_ROUTINE(Crotg, rotg, TW_ROTG_FORM, c32, c32)
TW_CLBLAS_VECTOR_ROUTINE(Zrotg, rotg, TW_ROTG_FORM, c64, c64)
TW_CLBLAS_VECTOR_ROUTINE(Srotm, rotm, TW_ROTM_FORM, f32, f32)
TW_CLBLAS_VECTOR_ROUTINE(Drotm, rotm, TW_ROTM_FORM, f64, f64)
TW_CLBLAS_VECTOR_ROUTINE(Srotmg, rotmg, TW_ROTMG_FORM, f32, f32)
TW_CLBLAS_VECTOR_ROUTINE(Drotmg, rotmg, TW_ROTMG_FORM, f64, f64)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#undef TW_DECLARE_OPTION
#undef TW_INCREMENT
#undef TW_DECLARE_SCRATCH
#undef TW_FORWARD_SCRATCH
#undef TW_READ_SCRATCH
