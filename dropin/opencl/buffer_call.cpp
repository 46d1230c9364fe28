#include "opencl/buffer_call.hpp"

#include <CL/cl_half.h>

#include <algorithm>

namespace tw::dropin {

tw_call read_buffer_call(Op op, Type type, const OptionCodes& codes, std::span<const Word> words) {
  auto next = words.begin();
  const auto option = [&](std::span<const int> known) {
    const auto found = std::ranges::find(known, next++->integer);
    return found == known.end() ? -1 : static_cast<std::int32_t>(found - known.begin());
  };
  const auto scalar = [&]() -> tw_scalar {
    const Word& word = *next++;
    if (type == Type::f16) return {cl_half_to_float(static_cast<cl_half>(word.integer))};
    return {word.number.real(), word.number.imag()};
  };
  const auto matrix = [&]() -> tw_matrix { return {next++->pointer, next++->integer, next++->integer}; };

  const Signature has = signature_of(op);
  tw_call call = TW_CALL_INIT;
  call.op = static_cast<std::int32_t>(op);
  call.type = static_cast<std::int32_t>(type);
  call.layout = option(codes.layout);
  if (has.side) call.side = option(codes.side);
  if (has.uplo) call.uplo = option(codes.uplo);
  call.trans_a = has.trans_a ? option(codes.trans) : TW_NO_TRANS;
  call.trans_b = has.trans_b ? option(codes.trans) : TW_NO_TRANS;
  if (has.diag) call.diag = option(codes.diag);
  call.m = has.m ? next++->integer : next->integer;
  call.n = next++->integer;
  if (has.k) call.k = next++->integer;
  call.alpha = scalar();
  call.a = matrix();
  if (has.b) call.b = matrix();
  if (has.c) {
    call.beta = scalar();
    call.c = matrix();
  }
  return call;
}

}  // namespace tw::dropin
