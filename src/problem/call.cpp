#include "problem/call.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "problem/error.hpp"
#include "problem/gram.hpp"
#include "problem/invariance.hpp"
#include "problem/operation.hpp"

namespace tw {
namespace {

template <class Enum>
Enum checked_enum(std::int32_t value, std::string_view argument) {
  const auto count = static_cast<std::int32_t>(names<Enum>().size());
  require(value >= 0 && value < count, "{} is {}, but must be from 0 to {}", argument, value, count - 1);
  return static_cast<Enum>(value);
}

/// The problem as the caller named it, with dense layouts.
Problem named_problem(const tw_call& call) {
  return normalized({.op = checked_enum<Op>(call.op, "op"),
                     .type = checked_enum<Type>(call.type, "type"),
                     .out_type = checked_enum<Type>(call.out_type, "out_type"),
                     .trans_a = checked_enum<Trans>(call.trans_a, "trans_a"),
                     .trans_b = checked_enum<Trans>(call.trans_b, "trans_b"),
                     .side = checked_enum<Side>(call.side, "side"),
                     .uplo = checked_enum<Uplo>(call.uplo, "uplo"),
                     .diag = checked_enum<Diag>(call.diag, "diag"),
                     .m = call.m,
                     .n = call.n,
                     .k = call.k,
                     .batch = call.batch,
                     .bias = call.bias.data != nullptr,
                     .activation = checked_enum<Activation>(call.activation, "activation"),
                     .math = checked_enum<Math>(call.math, "math"),
                     .wide_pivots = call.wide_pivots != 0,
                     .kl = call.kl,
                     .ku = call.ku,
                     .vectors = checked_enum<Vectors>(call.vectors, "vectors")});
}

class CallChecker {
 public:
  CallChecker(Call& call, const Addressing& addressing) : call_(call), addressing_(addressing) {}

  /// `used` is false for a matrix that this call will not touch, which may then be null.
  void matrix(Slot slot, tw_matrix given, std::string_view argument, bool used) {
    Problem& problem = call_.problem;
    const Extent extent = extent_of(problem, slot);
    if (extent.empty() || problem.batch == 0) return;
    if (operation_of(problem.op).operand(slot)->is_packed) given.ld = 1;
    require(given.ld >= extent.rows && given.ld <= kMaxSize,
            "ld{0} ({0}.ld) is {1}, but must be from {2} to {3}", argument, given.ld, extent.rows, kMaxSize);
    problem.layout(slot).ld = given.ld;
    place(slot, given, argument, used, problem.layout(slot));
  }

  /// A vector that is written is used even where nothing is multiplied.
  void strided_vector(Slot slot, const tw_vector& given, std::string_view argument, bool multiplies) {
    Problem& problem = call_.problem;
    const Operand* const operand = operation_of(problem.op).operand(slot);
    if (operand == nullptr) return;
    require(given.inc >= -kMaxSize && given.inc <= kMaxSize && (given.inc != 0 || operand->may_repeat),
            "inc{0} ({0}.inc) cannot be {1} in {2}", argument, given.inc, name(problem.op));
    problem.vector(slot) = {given.inc};
    if (operand->extent(problem).empty() || problem.batch == 0) return;
    place(slot, {given.data, given.offset, std::abs(given.inc), given.stride, given.table}, argument,
          multiplies || operand->is_written(), problem.vector(slot));
  }

  /// Sets an operand's address, and the stride and alignment of its Layout or VectorLayout.
  void place(Slot slot, const tw_matrix& given, std::string_view argument, bool used, auto& layout) {
    Problem& problem = call_.problem;
    const Extent extent = extent_of(problem, slot);
    const bool strided = given.table == nullptr && problem.batch > 1;
    require(!strided || given.stride >= 0, "{}.stride is {}, but cannot be negative", argument, given.stride);
    require(!strided || given.stride > 0 || !operation_of(problem.op).operand(slot)->is_written(),
            "{}.stride is 0, so the results of the batch would overwrite each other", argument);
    const double last = 1.0 * given.ld * extent.columns + (strided ? 1.0 * given.stride * problem.batch : 0);
    require(last < kLargestOffset, "{} spans more than 2^56 elements", argument);
    layout.stride = strided ? given.stride : 0;
    if (!used) return;

    const int element = size_of(type_of(problem, slot));
    Index span = span_of(problem, slot);
    if (given.table != nullptr && !addressing_.pointers) span += furthest_offset(given, argument);
    const bool table_of_pointers = given.table != nullptr && addressing_.pointers;
    Address& address = call_.arguments[slot];
    address = memory({table_of_pointers ? nullptr : given.data, given.offset}, argument, element, span);
    address.table = given.table;
    require(given.data != nullptr || table_of_pointers, "{}.data is null", argument);
    layout.alignment = given.table != nullptr ? element : alignment(address);
    problem.indirect |= given.table != nullptr;
  }

  /// `count` elements of `element` bytes, or an absent Address for a null buffer.
  Address memory(const tw_buffer& given, std::string_view argument, int element, Index count) const {
    require(given.offset >= 0 && given.offset < kLargestOffset, "{}.offset is {}, but must be from 0 to 2^56",
            argument, given.offset);
    const Address address{given.data, given.offset * element};
    if (given.data == nullptr) return address;
    require(alignment(address) >= element, "{} is not aligned to its {}-byte elements", argument, element);
    const Index needed = address.offset + count * element;
    const Index available = size_of_buffer(given.data, argument).value_or(needed);
    require(needed <= available, "{} needs {} bytes, but its buffer has {}", argument, needed, available);
    return address;
  }

  /// One that the operation cannot do without, if it has it at all.
  void vector(Slot slot, const tw_buffer& given, std::string_view argument) {
    const Problem& problem = call_.problem;
    const Index span = span_of(problem, slot);
    if (span == 0 || is_empty(problem)) return;
    require(given.data != nullptr, "{}.data is null", argument);
    call_.arguments[slot] = memory(given, argument, size_of(type_of(problem, slot)), span);
  }

  Scalar scalar(const tw_scalar& given, std::string_view argument, Type type) const {
    if (given.device.data != nullptr) return {0.0, memory(given.device, argument, size_of(type), 1)};
    require(is_complex(type) || given.imag == 0, "{} must be real here, but its imaginary part is {}",
            argument, given.imag);
    using Limits = std::numeric_limits<std::int32_t>;
    require(type != Type::i32 || (given.real == std::trunc(given.real) && given.real >= Limits::min() &&
                                  given.real <= Limits::max()),
            "{} is {}, but must be a 32-bit integer for i8", argument, given.real);
    return {{given.real, given.imag}};
  }

  void workspace(const tw_call& given) {
    if (given.workspace.data == nullptr) return;
    require(given.workspace_bytes >= 0 && given.workspace_bytes < kLargestOffset, "workspace_bytes is {}",
            given.workspace_bytes);
    const Address address = memory(given.workspace, "workspace", 1, given.workspace_bytes);
    require(position(address) % 256 == 0, "workspace is not aligned to 256 bytes");
    call_.arguments[Slot::scratch] = address;
    call_.submission.workspace_bytes = given.workspace_bytes;
  }

 private:
  static constexpr Index kLargestOffset = Index{1} << 56;

  Index position(const Address& address) const {
    return address.offset + (addressing_.pointers ? reinterpret_cast<Index>(address.base) : 0);
  }
  int alignment(const Address& address) const { return alignment_of(position(address)); }

  std::optional<Index> size_of_buffer(void* buffer, std::string_view argument) const {
    try {
      return addressing_.size_of_buffer ? addressing_.size_of_buffer(buffer) : std::nullopt;
    } catch (const Error& error) {
      fail(error.status(), "{}: {}", argument, error.what());
    }
  }

  Index furthest_offset(const tw_matrix& given, std::string_view argument) const {
    const auto [least, most] =
        std::ranges::minmax(std::span(static_cast<const Index*>(given.table), call_.problem.batch));
    require(least >= 0 && most < kLargestOffset, "{}.table holds the offset {}", argument,
            least < 0 ? least : most);
    return most;
  }

  Call& call_;
  const Addressing& addressing_;
};

bool is_given(const tw_matrix& matrix) { return matrix.data != nullptr || matrix.table != nullptr; }

Submission checked_submission(const tw_call& given, const Addressing& addressing) {
  require(addressing.pointers || given.stream != nullptr, "stream is null, but OpenCL needs a command queue");
  require(given.wait_count >= 0 && (given.wait_count == 0 || given.wait_list != nullptr),
          "wait_count is {}, which does not go with wait_list", given.wait_count);
  require(!addressing.pointers || (given.wait_count == 0 && given.event == nullptr),
          "wait_list and event are for OpenCL only");
  return {given.stream,
          {static_cast<void* const*>(given.wait_list), static_cast<std::size_t>(given.wait_count)},
          static_cast<void**>(given.event)};
}

}  // namespace

bool transpose_problem(Problem& problem) {
  const Operation& operation = operation_of(problem.op);
  if (operation.transpose == nullptr)
    fail(TW_UNSUPPORTED, "layout is TW_ROW_MAJOR, but {} is column-major only, as in LAPACK", operation.name);
  return operation.transpose(problem);
}

Call checked_call(const tw_call& given, const Addressing& addressing) {
  require(given.layout == TW_COLUMN_MAJOR || given.layout == TW_ROW_MAJOR,
          "layout is {}, but must be TW_COLUMN_MAJOR or TW_ROW_MAJOR", given.layout);
  require(given.reserved == 0, "reserved must be 0");
  Call call{.problem = named_problem(given), .submission = checked_submission(given, addressing)};
  Problem& problem = call.problem;
  Arguments& arguments = call.arguments;
  const bool swapped = given.layout == TW_ROW_MAJOR && transpose_problem(problem);
  const Operation& operation = operation_of(problem.op);
  problem.a = problem.b = problem.c = problem.d = {};

  CallChecker check(call, addressing);
  if (operation.alpha != ScalarKind::absent)
    arguments.alpha = check.scalar(given.alpha, "alpha", alpha_type(problem));
  if (operation.beta != ScalarKind::absent)
    arguments.beta = check.scalar(given.beta, "beta", beta_type(problem));
  problem.reads_c = !arguments.beta.is_zero();
  const bool writes = !is_empty(problem);
  const bool multiplies = writes && !arguments.alpha.is_zero();
  const bool swaps_matrices = swapped && operation.has(Slot::b);
  check.strided_vector(swapped ? Slot::y : Slot::x, given.x, "x", multiplies);
  check.strided_vector(swapped ? Slot::x : Slot::y, given.y, "y", multiplies);
  check.matrix(swaps_matrices ? Slot::b : Slot::a, given.a, "a", multiplies);
  check.matrix(swaps_matrices ? Slot::a : Slot::b, given.b, "b",
               operation.has(Slot::c) ? multiplies : writes);

  const bool separate = operation.has(Slot::c) ? is_given(given.d) : operation.has(Slot::d);
  require(!separate || operation.has(Field::separate_d), "d is for GEMM only: {} updates c in place",
          name(problem.op));
  check.matrix(Slot::d, separate ? given.d : given.c, separate ? "d" : "c", writes);
  if (separate && !arguments.beta.is_zero()) {
    check.matrix(Slot::c, given.c, "c", writes);
  } else {
    problem.c = problem.d;
    arguments[Slot::c] = arguments[Slot::d];
  }

  arguments[Slot::bias] = check.memory(given.bias, "bias", size_of(problem.out_type), problem.m);
  arguments[Slot::scale_a] = check.memory(given.scale_a, "scale_a", sizeof(float), 1);
  arguments[Slot::scale_b] = check.memory(given.scale_b, "scale_b", sizeof(float), 1);
  require(problem.type == Type::e4m3 || (given.scale_a.data == nullptr && given.scale_b.data == nullptr),
          "scale_a and scale_b are for e4m3 only");
  check.vector(Slot::pivots, given.pivots, "pivots");
  check.vector(Slot::info, given.info, "info");
  check.vector(Slot::result, given.result, "result");
  const Address& a = arguments[Slot::a];
  const Address& b = arguments[Slot::b];
  const bool b_is_a = b.present() && a.base == b.base && a.offset == b.offset && a.table == b.table;
  // LAPACK's own inverse works in place, so this slip is an easy one.
  require(!operation.has(Slot::info) || !b_is_a, "b must lie apart from a");
  problem.gram = b_is_a && has_gram_form(problem);
  check.workspace(given);
  problem = normalized(problem);
  if (can_be_batch_invariant(problem.op) && (given.batch_invariant != 0 || is_process_batch_invariant()))
    return batch_invariant_call(call);
  require(given.batch_invariant == 0, "batch_invariant is for GEMM and GEMV only");
  return call;
}

void drop_product(Problem& problem, Arguments& arguments) {
  const auto drop = operation_of(problem.op).drop_product;
  if (drop == nullptr) return;
  drop(problem, arguments);
  problem = normalized(problem);
}

}  // namespace tw
