#include "step.hpp"

#include "problem/operation.hpp"

namespace tw::python {
namespace {

bool destroys_a(const Problem& problem) {
  return problem.op == Op::gesvd || (problem.op == Op::syev && problem.vectors == Vectors::none);
}

}  // namespace

Problem Step::problem() const {
  return normalized({.op = static_cast<Op>(op),
                     .type = static_cast<Type>(type),
                     .trans_b = static_cast<Trans>(trans_b),
                     .uplo = static_cast<Uplo>(uplo),
                     .m = m,
                     .n = n,
                     .k = k,
                     .batch = batch,
                     .vectors = static_cast<Vectors>(vectors)});
}

Arguments Operands::on_device() const {
  Arguments arguments;
  arguments[Slot::a] = {a};
  arguments[Slot::b] = {b};
  arguments[Slot::d] = {d};
  arguments[Slot::x] = {x};
  arguments[Slot::pivots] = {pivots};
  arguments[Slot::info] = {info};
  arguments[Slot::scratch] = {scratch};
  return arguments;
}

std::vector<dropin::WholeOperand> Operands::on_host(const Problem& problem) const {
  const Arguments addresses = on_device();
  std::vector<dropin::WholeOperand> operands;
  for (const Operand& operand : operation_of(problem.op).operands) {
    Extent extent = operand.extent(problem);
    if (extent.empty()) continue;
    // Columns are copied one by one, so a vector, and each matrix of a batch, passes for one.
    if (problem.batch > 1 || extent.rows == 1) extent = {extent.rows * extent.columns, problem.batch};
    const std::optional array = dropin::HostArray{static_cast<std::byte*>(addresses[operand.slot].base),
                                                  operand.type(problem), extent, extent.rows};
    const bool comes_back = operand.is_written() && !(operand.slot == Slot::a && destroys_a(problem));
    operands.push_back(
        {{operand.slot}, operand.is_read() ? array : std::nullopt, comes_back ? array : std::nullopt});
  }
  return operands;
}

}  // namespace tw::python
