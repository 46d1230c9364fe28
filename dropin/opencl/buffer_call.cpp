#include "opencl/buffer_call.hpp"

#include <CL/cl_half.h>

#include <algorithm>

namespace tw::dropin {

std::int32_t option_of(std::span<const int> known, Index code) {
  const auto found = std::ranges::find(known, code);
  return found == known.end() ? -1 : static_cast<std::int32_t>(found - known.begin());
}

tw_call read_buffer_call(Op op, Type type, const OptionCodes& codes, std::span<const Word> words) {
  auto next = words.begin();
  const auto option = [&](std::span<const int> known) { return option_of(known, next++->integer); };
  const auto scalar = [&]() -> tw_scalar {
    const Word& word = *next++;
    if (type == Type::f16) return {cl_half_to_float(static_cast<cl_half>(word.integer))};
    return {word.number.real(), word.number.imag()};
  };
  const auto matrix = [&]() -> tw_matrix { return {next++->pointer, next++->integer, next++->integer}; };

  tw_call call = TW_CALL_INIT;
  call.op = static_cast<std::int32_t>(op);
  call.type = static_cast<std::int32_t>(type);
  call.layout = option(codes.layout);
  for (const Argument argument : arguments_of(op)) {
    if (argument == Argument::side) call.side = option(codes.side);
    if (argument == Argument::uplo) call.uplo = option(codes.uplo);
    if (argument == Argument::trans_a) call.trans_a = option(codes.trans);
    if (argument == Argument::trans_b) call.trans_b = option(codes.trans);
    if (argument == Argument::diag) call.diag = option(codes.diag);
    if (argument == Argument::m) call.m = next++->integer;
    if (argument == Argument::n) call.n = next++->integer;
    if (argument == Argument::k) call.k = next++->integer;
    if (argument == Argument::alpha) call.alpha = scalar();
    if (argument == Argument::beta) call.beta = scalar();
    if (argument == Argument::a) call.a = matrix();
    if (argument == Argument::b) call.b = matrix();
    if (argument == Argument::c) call.c = matrix();
  }
  if (!has_argument(op, Argument::m)) call.m = call.n;
  return call;
}

}  // namespace tw::dropin
